// Provides what the .gro, .g96 and .pdb code has in common: lines, numbers, boxes, and errors that quote the line.
#pragma once

#include <optional>
#include <string_view>

#include "input/run_input.h"

namespace mdmini {

/// A cursor over the lines of a text. It shortens the caller's view as it goes, so that view must outlive it.
class TextReader {
public:
    /// Takes its lines off the front of `text`. `format` is an extension, such as ".gro", for use in errors.
    TextReader(std::string_view& text, std::string_view fileName, std::string_view format);

    /// Takes the next line, and returns it without its line end. It is empty at the end of the file.
    std::string_view nextLine();
    /// Tells whether only blank lines are left, and if so takes them.
    bool isAtEnd();

    // These read the line that was taken last, and throw unless it has `what` they expect.

    /// Reads three numbers in columns of `width`, from `start` on.
    Vec3 columns(std::size_t start, std::size_t width, std::string_view what) const;
    /// Reads three or nine numbers, in the order of `listBox`.
    Mat3 box() const;
    [[noreturn]] void fail(std::string_view what) const;

private:
    std::string_view& text_;
    std::string_view fileName_, format_, line_;
};

/// Takes a number, and the blanks before it, off the front of `text`.
std::optional<double> takeNumber(std::string_view& text);
/// Returns `text` without the blanks at either end.
std::string_view trimmed(std::string_view text);
/// Sets the frame's time and step from a title that has "t=" and "step=".
void readTitle(std::string_view title, Frame& frame);

/// Returns the diagonal, and for a triclinic box the other six elements, in the order of .gro and .g96 files.
std::vector<float> listBox(const Mat3& box);

} // namespace mdmini
