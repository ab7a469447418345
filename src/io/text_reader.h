// What the readers of structures in text have in common: lines, numbers, and errors that quote the line.
#pragma once

#include <optional>
#include <string_view>

#include "input/run_input.h"

namespace mdmini {

class TextReader {
public:
    /// Takes its lines off the front of `text`. `format` is as in ".gro".
    TextReader(std::string_view& text, std::string_view fileName, std::string_view format);

    /// The next line, without its line end. It is empty at the end of the file.
    std::string_view nextLine();
    /// Whether only blank lines are left. It then takes them.
    bool isAtEnd();

    // These read the line that was taken last, and throw unless it has `what` they expect.

    /// Three numbers in columns of `width` from `start` on.
    Vec3 columns(std::size_t start, std::size_t width, std::string_view what) const;
    /// Three or nine numbers, in the order of `listBox`.
    Mat3 box() const;
    [[noreturn]] void fail(std::string_view what) const;

private:
    std::string_view& text_;
    std::string_view fileName_, format_, line_;
};

/// Takes a number, and the blanks before it, off the front of `text`.
std::optional<double> takeNumber(std::string_view& text);
/// Without blanks at either end.
std::string_view trimmed(std::string_view text);
/// Sets the frame's time and step from a title that has "t=" and "step=".
void readTitle(std::string_view title, Frame& frame);

/// The diagonal, and for a triclinic box the other six, in the order of .gro and .g96 files.
std::vector<float> listBox(const Mat3& box);

} // namespace mdmini
