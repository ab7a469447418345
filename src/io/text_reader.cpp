#include "io/text_reader.h"

#include <charconv>

#include "base/error.h"

namespace mdmini {
namespace {

constexpr std::string_view blanks = " \t\r\n";

double numberAfter(std::string_view title, std::string_view label) {
    const std::size_t at = title.rfind(label);
    if (at == std::string_view::npos) return 0;
    title.remove_prefix(at + label.size());
    const double number = takeNumber(title).value_or(0);
    return std::abs(number) < mostSteps ? number : 0;
}

} // namespace

TextReader::TextReader(std::string_view& text, std::string_view fileName, std::string_view format)
    : text_(text), fileName_(fileName), format_(format) {
    constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
    if (text_.starts_with(byteOrderMark)) text_.remove_prefix(byteOrderMark.size());
}

std::string_view TextReader::nextLine() {
    line_ = text_.substr(0, text_.find('\n'));
    text_.remove_prefix(std::min(line_.size() + 1, text_.size()));
    if (line_.ends_with('\r')) line_.remove_suffix(1);
    return line_;
}

bool TextReader::isAtEnd() {
    if (text_.find_first_not_of(blanks) == std::string_view::npos) text_ = {};
    return text_.empty();
}

Vec3 TextReader::columns(std::size_t start, std::size_t width, std::string_view what) const {
    if (line_.size() < start + 3 * width) fail(what);
    DVec3 numbers{};
    for (int axis = 0; axis < 3; ++axis) {
        std::string_view field = line_.substr(start + axis * width, width);
        const std::optional<double> number = takeNumber(field);
        if (!number || !trimmed(field).empty()) fail(what);
        numbers[axis] = *number;
    }
    return numbers.as<float>();
}

Mat3 TextReader::box() const {
    std::string_view rest = line_;
    std::vector<double> n;
    while (const std::optional<double> number = takeNumber(rest)) n.push_back(*number);
    if (!rest.empty() || (n.size() != 3 && n.size() != 9)) fail("the box");
    n.resize(9);
    return DMat3{{n[0], n[3], n[4]}, {n[5], n[1], n[6]}, {n[7], n[8], n[2]}}.as<float>();
}

void TextReader::fail(std::string_view what) const {
    constexpr std::size_t longestQuote = 80;
    throw Error("{} is not a valid {} file: where {} should be, it has \"{}\". Check that it is complete, and its "
                "columns unshifted.",
                fileName_, format_, what, line_.substr(0, std::min(line_.find('\r'), longestQuote)));
}

std::optional<double> takeNumber(std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    double value = 0;
    const auto [end, failure] = std::from_chars(text.begin(), text.end(), value);
    text.remove_prefix(end - text.begin());
    return failure == std::errc{} ? std::optional(value) : std::nullopt;
}

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

void readTitle(std::string_view title, Frame& frame) {
    frame.time = numberAfter(title, " t=");
    frame.step = static_cast<std::int64_t>(numberAfter(title, " step="));
}

std::vector<float> listBox(const Mat3& b) {
    std::vector elements{b.x.x, b.y.y, b.z.z};
    if (!isDiagonal(b))
        for (const float tilt : {b.x.y, b.x.z, b.y.x, b.y.z, b.z.x, b.z.y}) elements.push_back(tilt + 0.F); // never -0
    return elements;
}

} // namespace mdmini
