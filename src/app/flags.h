// Lists every flag of gmx mdrun and of mdmini's own, with what mdmini does about it.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace mdmini {

enum class Treatment {
    Honoured,
    Unused, // accepted with a note: it changes no result
    Refused // unless it has the value that turns it off
};

/// One entry of the table of flags. Its name has no leading dash.
struct Flag {
    std::string_view name;
    std::string_view value; // empty for a switch, which also takes the prefix "no"
    std::string_view text;  // its help; or why it is unused; or the method that it asks for
    Treatment treatment = Treatment::Honoured;

    bool isSwitch() const { return value.empty(); }
    /// As in GROMACS, a file flag on its own means the default name.
    bool needsValue() const { return !isSwitch() && !value.starts_with("FILE"); }
    /// Returns the greatest number of words that its value may have.
    int mostWords() const;
};

std::span<const Flag> allFlags();
/// Returns null if no flag has that name.
const Flag* findFlag(std::string_view name);
/// Returns the name of the flag that was probably meant, or an empty string if none is close.
std::string suggestFlag(std::string_view mistyped);

std::string helpText();

} // namespace mdmini
