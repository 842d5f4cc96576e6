package dev.sluice.predicate.query;

import dev.sluice.predicate.grammar.SqlLexer;
import java.util.HashMap;
import java.util.Map;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.Token;

/**
 * Cuts plain conditions into tokens, with a few steps for each character where the generated lexer
 * takes dozens. It only finds where tokens end: that lexer says, once for each, what a word or a
 * symbol is. It declines whatever is in doubt, such as a comment, an exponent or a name beyond
 * ASCII. For one thread.
 */
final class Lexemes {
  private static final int MAX_TOKENS = 512;
  private static final int MAX_KNOWN = 4096;
  private static final int DECLINED = -1;

  private record Known(String text, int type) {}

  private final Map<String, Known> known = new HashMap<>();
  private final String[] texts = new String[MAX_TOKENS];
  private final char[] types = new char[MAX_TOKENS];
  private int count;

  /** Cuts a text from an offset on, less a last semicolon. Returns false if it declines. */
  boolean cut(String sql, int from) {
    char[] chars = new char[sql.length() + 1]; // The last is a zero, which ends every token.
    sql.getChars(from, sql.length(), chars, from);
    count = 0;
    for (int at = from; at < sql.length(); ) {
      char first = chars[at];
      if (first == ' ' || first == '\t' || first == '\n' || first == '\r') {
        at++;
        continue;
      }
      int end = first == '\'' || first == '"' ? endOfQuoted(sql, at) : endOfBare(chars, at);
      if (end == DECLINED || count == MAX_TOKENS || !add(sql.substring(at, end), first)) {
        return false;
      }
      at = end;
    }
    count -= count > 0 && types[count - 1] == SqlLexer.SEMICOLON ? 1 : 0;
    return true;
  }

  int count() {
    return count;
  }

  String text(int index) {
    return texts[index];
  }

  /** Returns the tokens' types, a character each. They alone decide the parse tree. */
  String types() {
    return new String(types, 0, count);
  }

  private boolean add(String text, char first) {
    int type = first == '\'' ? SqlLexer.TEXT : SqlLexer.NUMBER;
    texts[count] = text;
    if (first != '\'' && !isDigit(first)) {
      Known word = known.get(text);
      if (word == null && known.size() < MAX_KNOWN) {
        Token token = new SqlLexer(CharStreams.fromString(text)).nextToken();
        word = new Known(text, token.getText().equals(text) ? token.getType() : DECLINED);
        known.put(text, word);
      }
      if (word == null || word.type == DECLINED) {
        return false;
      }
      type = word.type;
      texts[count] = word.text;
    }
    types[count++] = (char) type;
    return true;
  }

  private static int endOfQuoted(String sql, int start) {
    char quote = sql.charAt(start);
    int end = start;
    do {
      end = sql.indexOf(quote, end + 1) + 1;
    } while (end > 0 && end < sql.length() && sql.charAt(end) == quote);
    return end > 0 ? end : DECLINED;
  }

  private static int endOfBare(char[] chars, int start) {
    char first = chars[start];
    int end = start + 1;
    if (isDigit(first)) {
      end = endOfDigits(chars, end);
      end = chars[end] == '.' ? endOfDigits(chars, end + 1) : end;
      return isLetter(chars[end]) ? DECLINED : end;
    } else if (isLetter(first) || first == '@') {
      while (isLetter(chars[end]) || isDigit(chars[end])) {
        end++;
      }
    } else if (isOperator(first)) {
      while (isOperator(chars[end])) {
        end++;
      }
    } else if (first > '~'
        || (first == '.' && isDigit(chars[end]))
        || (first == '-' && chars[end] == '-')
        || (first == '/' && chars[end] == '*')) {
      return DECLINED;
    }
    return end;
  }

  private static int endOfDigits(char[] chars, int from) {
    int end = from;
    while (isDigit(chars[end])) {
      end++;
    }
    return end;
  }

  private static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }

  private static boolean isLetter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
  }

  private static boolean isOperator(char c) {
    return (c >= '<' && c <= '>') || c == '!' || c == '|';
  }
}
