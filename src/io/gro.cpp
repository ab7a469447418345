#include "io/gro.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "system/error.h"

namespace mdmini {
namespace {

constexpr std::string_view blanks = " \t\r\n";

std::string_view takeLine(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    return line;
}

/// Takes a number, and the blanks before it, off the front of `text`.
template <class Number> std::optional<Number> takeNumber(std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    Number value{};
    const auto [end, failure] = std::from_chars(text.begin(), text.end(), value);
    text.remove_prefix(end - text.begin());
    return failure == std::errc{} ? std::optional(value) : std::nullopt;
}

template <class Number> Number numberAfter(std::string_view title, std::string_view label) {
    const std::size_t at = title.rfind(label);
    if (at == std::string_view::npos) return 0;
    title.remove_prefix(at + label.size());
    return takeNumber<Number>(title).value_or(0);
}

std::optional<Vec3> parsePosition(std::string_view line) {
    constexpr std::size_t start = 20;
    const std::size_t firstPoint = line.find('.', start), secondPoint = line.find('.', firstPoint + 1);
    if (firstPoint == std::string_view::npos || secondPoint == std::string_view::npos) return {};
    const std::size_t width = secondPoint - firstPoint; // other writers give more decimals
    if (line.size() < start + 3 * width) return {};
    Vec3 x{};
    for (int axis = 0; axis < 3; ++axis) {
        std::string_view field = line.substr(start + axis * width, width);
        const auto value = takeNumber<float>(field);
        if (!value || field.find_first_not_of(blanks) != std::string_view::npos) return {};
        x[axis] = *value;
    }
    return x;
}

std::optional<Mat3> parseBox(std::string_view line) {
    std::vector<float> n;
    while (const auto value = takeNumber<float>(line)) n.push_back(*value);
    if (!line.empty() || (n.size() != 3 && n.size() != 9)) return {};
    n.resize(9);
    return Mat3{{n[0], n[3], n[4]}, {n[5], n[1], n[6]}, {n[7], n[8], n[2]}};
}

} // namespace

std::string encodeGro(const Topology& top, const Frame& frame) {
    constexpr int wrapAt = 100000;
    std::string text = fmt::format("{}\n{:5}\n", top.name, top.atomCount);
    const auto out = std::back_inserter(text);
    top.forEachLabel([&](const AtomLabel& label) {
        const Vec3 x = frame.x[label.index];
        fmt::format_to(out, "{:5}{:<5.5}{:>5.5}{:5}{:8.3f}{:8.3f}{:8.3f}", label.residueNumber % wrapAt, label.residue,
                       label.name, (label.index + 1) % wrapAt, x.x, x.y, x.z);
        if (!frame.v.empty()) {
            const Vec3 v = frame.v[label.index];
            fmt::format_to(out, "{:8.4f}{:8.4f}{:8.4f}", v.x, v.y, v.z);
        }
        text += '\n';
    });
    for (const float element : listBox(frame.box)) fmt::format_to(out, " {:9.5f}", element);
    return text + '\n';
}

std::vector<float> listBox(const Mat3& b) {
    std::vector elements{b.x.x, b.y.y, b.z.z};
    if (!isDiagonal(b))
        for (const float tilt : {b.x.y, b.x.z, b.y.x, b.y.z, b.z.x, b.z.y}) elements.push_back(tilt + 0.F); // never -0
    return elements;
}

Frame decodeGroFrame(std::string_view& text, std::string_view fileName) {
    const auto require = [&](auto value, std::string_view what, std::string_view line) {
        constexpr std::size_t longestQuote = 80;
        if (value) return *value;
        throw Error("{} is not a valid .gro file: where {} should be, it has \"{}\". Check that it is complete, and "
                    "its columns unshifted.",
                    fileName, what, line.substr(0, std::min(line.find('\r'), longestQuote)));
    };
    Frame frame;
    const std::string_view title = takeLine(text), countLine = takeLine(text);
    frame.time = numberAfter<double>(title, " t=");
    frame.step = numberAfter<std::int64_t>(title, " step=");
    std::string_view countText = countLine;
    const unsigned atomCount = require(takeNumber<unsigned>(countText), "the number of atoms", countLine);
    for (unsigned atom = 0; atom < atomCount; ++atom) {
        const std::string_view line = takeLine(text);
        frame.x.push_back(require(parsePosition(line), "an atom", line));
    }
    const std::string_view boxLine = takeLine(text);
    frame.box = require(parseBox(boxLine), "the box", boxLine);
    if (text.find_first_not_of(blanks) == std::string_view::npos) text = {};
    return frame;
}

} // namespace mdmini
