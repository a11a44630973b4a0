package dev.collectives.app.csv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvReaderTest {
    private static final double[][] ROWS = {{1.5, -2}, {3, 1234.25}};

    @ParameterizedTest
    @ValueSource(
            strings = {
                "x,y\n1.5,-2\n3,1234.25\n",
                "1.5,-2\n3,1234.25",
                "x,y\n1.5,(2.00)\n3,1234.25\n",
                "x;y\n1,5;2,00-\n3;1.234,25\n",
                "\ufeff1.5,-2\r\n3,1234.25\r\n",
                "x,y\r1.5,-2\r3,1234.25\r",
                "x;y\n1,5;-2\n3;1234,25\n",
                "1,5;-2\n3;1234,25\n",
                "x;y\n1.5;-2\n3;1234.25\n",
                "x\ty\n1,5\t-2\n3\t1234,25\n",
                "x,y\n\"1,5\",-2\n3,\"1234,25\"\n",
                "\"x\";\"y\"\n\"1,5\";\"-2\"\n\"3\";\"1.234,25\"\n",
                "x,y\n1.5,-2\n3,\"1,234.25\"\n",
                "x;y\n1,5;\u22122\n3;1\u00a0234,25\n",
                "x , y\n +1.5 , \"-2\" \n3.0e0, 123425E-2\n",
                "sep=;\nx;y\n1,5;-2\n3;1234,25\n",
                "Survey 2024\nx,y\n1.5,-2\n3,1234.25\n",
                "Survey,\n,\nx,y\n1.5,-2\n3,1234.25\n",
                "Survey results, second wave\nx,y\n1.5,-2\n3,1234.25\n",
                "Survey, final\n\nx;y\n1,5;-2\n3;1234,25\n",
                "Survey\n1.5,-2\n3,1234.25\n",
                "Year,2024\nRows,2\nname,x,y\na,1.5,-2\nb,3,1234.25\n",
                "\n\nx,y,\n\n1.5,-2,\n  \n,,\n3,1234.25,\n\n",
                "name,x,y\n\"Doe, \"\"J\"\"\nJr\",1.5,-2\nRoe,3,1234.25\n",
                "tags,x,y,note\na;1,1.5,-2,\nb;2,3,1234.25,late\n",
                "a,1.5,-2\nb,3,1234.25\n",
                "x\tnote\ty\n1.5\t\t-2\n3\t1,2,3\t1234.25\n",
                "day,x,y\n2024-01-02,1.5,-2\n2024-01-03,3,1234.25\n",
                "name,x,y\na,1.5,-2\nb,3,1234.25\nTotal,4.5,1232.25\n",
                ",x,y\n0,1.5,-2\n1,3,1234.25\n",
            })
    void readsTheSameTableHoweverItIsSaved(String file) {
        assertThat(read(file).rows()).containsExactly(ROWS);
    }

    @Test
    void readsTheEncodingsOfSpreadsheets() {
        String file = "größe\ty\n1,5\t-2\n3\t1234,25\n";
        assertThat(CsvReader.read(("\ufeff" + file).getBytes(UTF_16LE), null).rows())
                .containsExactly(ROWS);
        assertThat(CsvReader.read(file.getBytes(ISO_8859_1), null).rows()).containsExactly(ROWS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"x\n1.5\n3\n", "1.5\n3\n", "x\n\"1,5\"\n3\n", "sep=;\nx\n1,5\n3\n", "My data\nx\n1.5\n3\n"})
    void readsOneColumn(String file) {
        assertThat(read(file).rows()).containsExactly(new double[][] {{1.5}, {3}});
    }

    @Test
    void takesBareCommasBetweenWholeNumbersForSeparators() {
        assertThat(read("1,5\n2,7\n").rows()).containsExactly(new double[][] {{1, 5}, {2, 7}});
    }

    @Test
    void tellsWhatItLeavesOut() {
        assertThat(read("Survey\nname,x,spare\nann,1,\n007,2,\nbob,3,\nTotal,6,\n")
                        .notices())
                .containsExactly(
                        "left out the title, up to line 1",
                        "left out the totals in line 6",
                        "left out column 1 'name', which is text",
                        "left out column 3 'spare', which is empty");
    }

    @Test
    void takesTheDecimalMarkThatItIsGiven() {
        byte[] file = "x;y\n1.234;5\n".getBytes(UTF_8);
        assertThat(CsvReader.read(file, DecimalMark.POINT).rows()).containsExactly(new double[] {1.234, 5});
        assertThat(CsvReader.read(file, DecimalMark.COMMA).rows()).containsExactly(new double[] {1234, 5});
    }

    static List<Arguments> brokenFiles() {
        return List.of(
                arguments("x,y\n1,2\n\n3,4x\n5,6\n", "line 4, column 2: '4x' is not a number"),
                arguments("1,oops\n3,4\n5,6\n", "line 1, column 2: 'oops' is not a number"),
                arguments("x,y\nfoo,bar\n3,4\n5,6\n", "line 2, column 1: 'foo' is not a number"),
                arguments("x,y\nNaN,NaN\n3,4\n", "line 2, column 1: 'NaN' is not a number"),
                arguments("x,y\n1,NA\n2,NA\n3,4\n", "line 2, column 2: 'NA' is not a number"),
                arguments("x,y\n1,2\n3,4d\n", "line 3, column 2: '4d' is not a number"),
                arguments("n,x\n\"a\nb\",1\nc,?\n", "line 4, column 2: '?' is not a number"),
                arguments("x,y\n1,2\n,4\n", "line 3, column 1: a number is missing"),
                arguments("x,y\n1,2\n3", "line 3, column 2: a number is missing"),
                arguments("a,1\nb,2,3\nc,4,5\n", "line 1, column 3: a number is missing"),
                arguments("x,y\n1,2\n3,4,5\n", "line 3, column 3: this row has 3 cells, but the table has 2"),
                arguments("x,y\n1,5,2,5\n3,5,4,5\n", "line 2, column 3: this row has 4 cells"),
                arguments("x,y\n1,2\n3,\"4\n5,6\n", "line 3, column 2: a cell that starts with a quote"),
                arguments("x,y\n\"1\",\"2\"3\n", "line 2, column 2: a cell that starts with a quote"),
                arguments("x;y\n1,5;2\n3;4.5\n", "line 3, column 2: '4.5' does not have the decimal comma that '1,5'"),
                arguments("x;y\n1;2.345\n", "line 2, column 2: '2.345' may have decimals or thousands"),
                arguments("x,y\n1,\"2,345\"\n", "line 2, column 2: '2,345' may have decimals or thousands"),
                arguments("x\n1,5\n2,5\n", "line 2, column 1: '1,5' may be one number or two"),
                arguments("x,y\n1,1e200\n", "line 2, column 2: '1e200' is too large"),
                arguments("x,y\n", "line 1, column 1: the file has no numbers"),
                arguments("a\nb\nc\n1\nd\n", "line 2, column 1: no column holds numbers"),
                arguments(" \n", "the file is empty"),
                arguments("PK\3\4\0\0", "this is not text"));
    }

    @ParameterizedTest
    @MethodSource("brokenFiles")
    void saysWhereAFileIsBrokenOrAmbiguous(String file, String message) {
        assertThatExceptionOfType(CsvException.class)
                .isThrownBy(() -> read(file))
                .withMessageStartingWith(message);
    }

    private static NumericTable read(String file) {
        return CsvReader.read(file.getBytes(UTF_8), null);
    }
}
