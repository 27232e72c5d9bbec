#include "matrix_market.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <memory>
#include <stdexcept>
#include <string_view>
#include <system_error>

namespace market {
namespace {

using std::to_string;

constexpr std::int64_t kMostRows = std::numeric_limits<std::int32_t>::max();

/// Safe to show on a terminal.
std::string quoted(std::string_view word) {
  constexpr std::size_t kLongest = 40;
  std::string text(word.substr(0, kLongest));
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return "`" + text + (word.size() > kLongest ? "...`" : "`");
}

std::string lowered(std::string_view word) {
  std::string text(word);
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

/// The lines of a file that are not blank, cut into words.
class Lines {
 public:
  explicit Lines(const File& file) : file_(file), stream_(std::fopen(file.path.c_str(), "rb")) {
    if (!stream_) fail_to_read();
  }

  /// False at the end of the file.
  bool next() {
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v'; };
    for (words_.clear(); words_.empty() && read_line();) {
      if (number_ == 1 && text_.starts_with(kByteOrderMark)) text_.erase(0, kByteOrderMark.size());
      for (auto word = text_.cbegin(); (word = std::find_if_not(word, text_.cend(), is_blank)) != text_.cend();) {
        const auto end = std::find_if(word, text_.cend(), is_blank);
        words_.emplace_back(word, end);
        word = end;
      }
    }
    return !words_.empty();
  }

  /// Likewise, without comments.
  bool next_data() {
    while (next()) {
      words_.erase(std::ranges::find_if(words_, [](std::string_view word) { return word[0] == '%'; }), words_.end());
      if (!words_.empty()) return true;
    }
    return false;
  }

  [[nodiscard]] std::int64_t number() const { return number_; }
  [[nodiscard]] const std::vector<std::string_view>& words() const { return words_; }
  [[noreturn]] void reject(const std::string& cause) const { file_.reject(std::max<std::int64_t>(number_, 1), cause); }

  void expect(std::size_t count, std::string_view what) const {
    if (words_.size() == count) return;
    reject("expected " + std::string(what) + ", found " + to_string(words_.size()) +
           (words_.size() == 1 ? " word" : " words") + (is_cut_ ? "; the file seems truncated" : ""));
  }

  [[nodiscard]] std::int64_t integer(std::size_t k, const char* what, std::int64_t least, std::int64_t most) const {
    const std::string_view word = unsigned_word(k);
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error == std::errc{} && end == word.data() + word.size() && value >= least && value <= most) return value;
    reject(std::string(what) + " must be a whole number from " + to_string(least) + " to " + to_string(most) +
           ", not " + quoted(words_[k]));
  }

  [[nodiscard]] double real(std::size_t k) {
    digits_ = unsigned_word(k);
    std::ranges::replace_if(
        digits_, [](char c) { return c == 'D' || c == 'd'; }, 'e');  // Fortran's exponent.
    double value = 0;
    const auto [end, error] = std::from_chars(digits_.data(), digits_.data() + digits_.size(), value);
    if (end != digits_.data() + digits_.size() || digits_.empty()) {
      reject(quoted(words_[k]) + " is not a number" + (*end == ',' ? "; use a decimal point" : ""));
    }
    if (error == std::errc::result_out_of_range) value = std::strtod(digits_.c_str(), nullptr);  // Huge, or about 0.
    if (!std::isfinite(value)) reject(quoted(words_[k]) + " is not a finite number");
    return value;
  }

 private:
  struct Closer {
    void operator()(std::FILE* stream) const { std::fclose(stream); }
  };

  [[noreturn]] void fail_to_read() const {
    throw std::system_error(errno, std::generic_category(), "cannot read " + file_.path);
  }

  /// Without a leading plus, which std::from_chars does not take.
  [[nodiscard]] std::string_view unsigned_word(std::size_t k) const {
    return words_[k].substr(words_[k].starts_with('+') && !words_[k].starts_with("+-") ? 1 : 0);
  }

  /// A line ends with LF, CRLF or CR.
  bool read_line() {
    constexpr std::size_t kLongestLine = 1 << 20;  // The format allows 1024, which some writers' comments exceed.
    std::FILE* const stream = stream_.get();
    text_.clear();
    int c = getc_unlocked(stream);
    const bool exists = c != EOF;
    if (exists) ++number_;
    for (; c != EOF && c != '\n' && c != '\r'; c = getc_unlocked(stream)) {
      if (c == 0) reject("not ASCII or UTF-8 text; unpack the file if it is compressed, or convert it from UTF-16");
      if (text_.size() == kLongestLine) reject("the line is longer than " + to_string(kLongestLine) + " bytes");
      text_ += static_cast<char>(c);
    }
    is_cut_ = c == EOF;
    if (c == '\r' && (c = getc_unlocked(stream)) != '\n') std::ungetc(c, stream);
    if (c == EOF && std::ferror(stream) != 0) fail_to_read();
    return exists;
  }

  const File& file_;
  std::unique_ptr<std::FILE, Closer> stream_;
  std::int64_t number_ = 0;
  bool is_cut_ = false;  ///< The line has no end.
  std::string text_;
  std::vector<std::string_view> words_;
  std::string digits_;
};

struct Banner {
  bool is_array;
  bool is_pattern;
  bool is_symmetric;
};

Banner read_banner(Lines& lines) {
  if (!lines.next()) lines.reject("the file is empty");
  if (lowered(lines.words()[0]) != "%%matrixmarket") {
    lines.reject("not a Matrix Market file: it must begin with `%%MatrixMarket`, not " + quoted(lines.words()[0]));
  }
  lines.expect(5, "`%%MatrixMarket matrix FORMAT FIELD SYMMETRY`");
  const auto choice = [&](std::size_t k, const char* what, std::initializer_list<const char*> choices) {
    std::string word = lowered(lines.words()[k]);
    if (std::ranges::find(choices, word) != choices.end()) return word;
    std::string list;
    for (const char* known : choices) list += (list.empty() ? "" : ", ") + std::string(known);
    lines.reject("the " + std::string(what) + " " + quoted(lines.words()[k]) + " is not supported, only: " + list);
  };
  choice(1, "object", {"matrix"});
  const Banner banner{choice(2, "format", {"coordinate", "array"}) == "array",
                      choice(3, "field", {"real", "double", "integer", "unsigned-integer", "pattern"}) == "pattern",
                      choice(4, "symmetry", {"general", "symmetric", "hermitian"}) != "general"};
  if (banner.is_array && banner.is_pattern) lines.reject("a pattern needs the coordinate format");
  return banner;
}

/// Returns the number of entries that must follow.
std::int64_t read_sizes(Lines& lines, const Banner& banner, File& file) {
  if (!lines.next_data()) lines.reject("the file ends before the line of sizes");
  lines.expect(banner.is_array ? 2 : 3,
               banner.is_array ? "the sizes `ROWS COLUMNS`" : "the sizes `ROWS COLUMNS ENTRIES`");
  file.size_line = lines.number();
  const std::int64_t rows = lines.integer(0, "the number of rows", 1, kMostRows);
  const std::int64_t columns = lines.integer(1, "the number of columns", 1, kMostRows);
  file.rows = static_cast<std::int32_t>(rows);
  file.columns = static_cast<std::int32_t>(columns);
  if (banner.is_symmetric && rows != columns) {
    lines.reject("a symmetric matrix must be square, but this one is " + to_string(rows) + " x " + to_string(columns));
  }
  if (banner.is_array) return banner.is_symmetric ? rows * (rows + 1) / 2 : rows * columns;
  return lines.integer(2, "the number of entries", 0, std::numeric_limits<std::int64_t>::max());
}

Entry read_coordinates(Lines& lines, const Banner& banner, const File& file) {
  lines.expect(banner.is_pattern ? 2 : 3, banner.is_pattern ? "`ROW COLUMN`" : "`ROW COLUMN VALUE`");
  return {static_cast<std::int32_t>(lines.integer(0, "the row", 1, file.rows) - 1),
          static_cast<std::int32_t>(lines.integer(1, "the column", 1, file.columns) - 1),
          banner.is_pattern ? 1 : lines.real(2), lines.number()};
}

}  // namespace

void File::reject(std::int64_t line, const std::string& cause) const {
  throw std::runtime_error(path + ":" + to_string(line) + ": " + cause);
}

File read(const std::string& path) {
  File file{path};
  Lines lines(file);
  const Banner banner = read_banner(lines);
  file.is_symmetric = banner.is_symmetric;
  const std::int64_t count = read_sizes(lines, banner, file);
  const std::string announced = to_string(count) + " entries that line " + to_string(file.size_line) + " announces";

  // An array goes down each column in turn, from the diagonal if it is symmetric.
  std::int32_t row = 0;
  std::int32_t column = 0;
  for (std::int64_t k = 0; k < count; ++k) {
    if (!lines.next_data()) lines.reject("the file ends after " + to_string(k) + " of the " + announced);
    if (banner.is_array) {
      lines.expect(1, "one value");
      if (const double value = lines.real(0); value != 0) file.entries.push_back({row, column, value, lines.number()});
      if (++row < file.rows) continue;
      ++column;
      row = banner.is_symmetric ? column : 0;
    } else {
      file.entries.push_back(read_coordinates(lines, banner, file));
    }
  }
  if (lines.next_data()) lines.reject("the file goes on after the " + announced);
  return file;
}

void write_vector(std::FILE* stream, std::span<const std::span<const double>> blocks) {
  std::size_t rows = 0;
  for (const std::span<const double> block : blocks) rows += block.size();
  std::fprintf(stream, "%%%%MatrixMarket matrix array real general\n%zu 1\n", rows);
  for (const std::span<const double> block : blocks) {
    for (const double entry : block) std::fprintf(stream, "%.17g\n", entry);
  }
}

}  // namespace market
