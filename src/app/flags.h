// Every flag of gmx mdrun and of mdmini's own, and what mdmini does about it.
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

struct Flag {
    std::string_view name;
    std::string_view value; // empty for a switch, which also takes the prefix "no"
    std::string_view text;  // its help; or why it is unused; or the method that it asks for
    Treatment treatment = Treatment::Honoured;

    bool isSwitch() const { return value.empty(); }
    /// As in GROMACS, a file flag on its own means the default name.
    bool needsValue() const { return !isSwitch() && !value.starts_with("FILE"); }
    /// How many words it takes at most.
    int mostWords() const;
};

std::span<const Flag> allFlags();
const Flag* findFlag(std::string_view name);
/// The flag that was probably meant, or nothing.
std::string suggestFlag(std::string_view mistyped);

std::string helpText();

} // namespace mdmini
