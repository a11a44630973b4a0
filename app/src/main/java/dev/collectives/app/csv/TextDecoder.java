package dev.collectives.app.csv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;

/** Decodes a file in the encodings that spreadsheets save. */
final class TextDecoder {
    private static final String BYTE_ORDER_MARK = "\ufeff";

    private TextDecoder() {}

    static String decode(byte[] bytes) {
        String text = decodeAny(bytes);
        if (text.indexOf('\0') >= 0) {
            throw new CsvException("this is not text. Save it as CSV in UTF-8");
        }
        return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
    }

    private static String decodeAny(byte[] bytes) {
        String start = new String(bytes, 0, Math.min(2, bytes.length), ISO_8859_1);
        if (start.equals("\u00ff\u00fe") || start.equals("\u00fe\u00ff")) {
            return new String(bytes, UTF_16);
        }
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            return new String(bytes, Charset.forName("windows-1252")); // Digits are the same in every code page.
        }
    }
}
