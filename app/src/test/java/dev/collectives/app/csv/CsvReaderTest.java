package dev.collectives.app.csv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.collectives.app.csv.CsvOptions.Header;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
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
                "1.500000000000000000e+00 -2.000000000000000000e+00\n3.000000000000000000e+00 1.234250000000000000e+03\n",
                "# run 7\n# x y\n1.5 -2\n3 1234.25\n# 2 rows\n",
                "# 1,2\n1.5,-2\n3,1234.25\n",
                "name    x        y\n ann  1.5       -2\n bob    3  1234.25 \n",
                "1,5 -2\n3,0 1234,25\n",
                "1.5, -2\n3, 1234.25\n",
                ",0,1\n0,1.5,-2\n1,3,1234.25\n",
                ",0,1\na,1.5,-2\nb,3,1234.25\n",
                ",2023,2024\n0,1.5,-2\n1,3,1234.25\n",
                ",Unnamed: 0,0,1\n0,0,1.5,-2\n1,1,3,1234.25\n",
                ",x,y\n17,1.5,-2\n4,3,1234.25\n",
                "Unnamed: 0,x,y\n0,1.5,-2\n1,3,1234.25\n",
                ",x,y\n0,1.5,-2\n0,3,1234.25\n",
                "\"x\" \"y\"\n\"1\" 1.5 -2\n\"2\" 3 1234.25\n",
                "     x        y\n0  1.5    -2.00\n1  3.0  1234.25\n",
                "id,2023,2024\n1,1.5,-2\n2,3,1234.25\n",
                "userId,x,y\n1.0,1.5,-2\n2.0,3,1234.25\n",
                "x,ID,y\n1.5,1007,-2\n3,1003,1234.25\n",
                "name,x,y\na,1.5,-2\nb,3,1234.25\nTotal (all),4.5,1232.25\n",
                "day,name,x,y\nmo,a,1.5,-2\ntu,b,3,1234.25\n,Sum,4.5,1232.25\n,Average,2.25,616.125\n",
                "name,x,y\nSummer,1.5,-2\nTotally,3,1234.25\n",
            })
    void readsTheSameTableHoweverItIsSaved(String file) {
        assertThat(read(file).rows()).containsExactly(ROWS);
    }

    @Test
    void readsTheEncodingsOfSpreadsheets() {
        String file = "größe\ty\n1,5\t-2\n3\t1234,25\n";
        assertThat(CsvReader.read(("\ufeff" + file).getBytes(UTF_16LE), CsvOptions.DETECT)
                        .rows())
                .containsExactly(ROWS);
        assertThat(CsvReader.read(file.getBytes(ISO_8859_1), CsvOptions.DETECT).rows())
                .containsExactly(ROWS);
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
                        "left out column 3 'spare', which is empty",
                        "used 3 rows, from line 3 to 5, and column 2 'x'. --columns chooses others");
    }

    @Test
    void takesTheDecimalMarkThatItIsGiven() {
        byte[] file = "x;y\n1.234;5\n".getBytes(UTF_8);
        assertThat(CsvReader.read(file, new CsvOptions(null, DecimalMark.POINT, null, List.of()))
                        .rows())
                .containsExactly(new double[] {1.234, 5});
        assertThat(CsvReader.read(file, new CsvOptions(null, DecimalMark.COMMA, null, List.of()))
                        .rows())
                .containsExactly(new double[] {1234, 5});
    }

    @Test
    void takesTheSeparatorThatItIsGiven() {
        byte[] file = "1 200\n3 400\n".getBytes(UTF_8);
        assertThat(CsvReader.read(file, new CsvOptions(Separator.SPACE, null, null, List.of()))
                        .rows())
                .containsExactly(new double[][] {{1, 200}, {3, 400}});
        assertThat(CsvReader.read(file, new CsvOptions(Separator.NONE, null, null, List.of()))
                        .rows())
                .containsExactly(new double[][] {{1200}, {3400}});
    }

    @Test
    void takesARowOfNumbersForWhatItIsTold() {
        byte[] file = "0,1\n1.5,-2\n3,1234.25\n".getBytes(UTF_8);
        assertThat(CsvReader.read(file, new CsvOptions(null, null, Header.YES, List.of()))
                        .rows())
                .containsExactly(ROWS);
        assertThat(CsvReader.read(file, new CsvOptions(null, null, Header.NO, List.of()))
                        .rows())
                .hasSize(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"x,y", "2-3", "2,y"})
    void readsOnlyTheColumnsThatItIsGiven(String columns) {
        NumericTable table = read("id,x,y,z\n1,1.5,-2,NA\n2,3,1234.25,7\n", columns);
        assertThat(table.rows()).containsExactly(ROWS);
        assertThat(table.notices()).containsExactly("used 2 rows, from line 2 to 3, and columns 2 'x', 3 'y'");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            z   | --columns names 'z', but the columns are 1 'x', 2 'y', 3 'y'
            2-4 | --columns names '2-4', but the columns are
            y   | --columns names 'y', which may be any of 2 'y', 3 'y'
            x,1 | --columns names column 1 'x' twice
            """)
    void refusesColumnsThatItCannotTell(String columns, String message) {
        assertThatExceptionOfType(CsvException.class)
                .isThrownBy(() -> read("x,y,y\n1,2,3\n", columns))
                .withMessageStartingWith(message);
    }

    @Test
    void keepsAKeyThatIsAskedForOrIsTheOnlyNumber() {
        assertThat(read("id,x\n7,1\n", "id").rows()).containsExactly(new double[] {7});
        assertThat(read("id,name\n7,ann\n").rows()).containsExactly(new double[] {7});
    }

    @ParameterizedTest
    @ValueSource(strings = {"0,1\n2,3\n", "0\n1.5\n", "name,2023,2024\nann,1,2\n"})
    void pointsOutAFirstRowThatMayBeAHeader(String file) {
        NumericTable table = read(file);
        assertThat(table.rows()).hasSize(2);
        assertThat(table.notices()).contains("used line 1 as data. If it names the columns, pass --header yes");
    }

    @Test
    void listsManyColumnsAsRanges() {
        assertThat(read("1,".repeat(13) + "a,1\n").notices().getLast()).contains("columns 1 to 13, 15.");
    }

    @Test
    void pointsOutTotalsAmongTheData() {
        NumericTable table = read("group,x\na,1\nTotal,1\nb,2\nTotal,2\n");
        assertThat(table.rows()).hasSize(4);
        assertThat(table.notices()).contains("used line 3 as data, though it looks like totals");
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
                arguments("1 200\n3 400\n", "line 1, column 1: '1 200' may be one number or several. Pass --separator"),
                arguments("Net sales\n1 200.5\n3 400\n", "line 2, column 1: '1 200.5' may be one number or several"),
                arguments("1 200,5\n3 400,5\n", "line 1, column 1: '1 200,5' may be one number or several"),
                arguments("1 200,3 400\n5 600,7 800\n", "line 1, column 1: '1 200,3 400' may be parted by spaces or"),
                arguments("0,1\n1.5,-2.0\n", "line 1, column 1: this row may be data, or name the columns"),
                arguments("1.5 2\n3\n4 5\n", "line 2, column 2: a number is missing"),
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

    private static NumericTable read(String file, String columns) {
        return CsvReader.read(file.getBytes(UTF_8), new CsvOptions(null, null, null, List.of(columns.split(","))));
    }

    private static NumericTable read(String file) {
        return CsvReader.read(file.getBytes(UTF_8), CsvOptions.DETECT);
    }
}
