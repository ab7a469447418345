#include "app/command_line.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/text.h"

namespace mdmini {
namespace {

/// Tells a flag from a value, which may be a negative number.
bool looksLikeFlag(std::string_view word) {
    return word.size() > 1 && word[0] == '-' && word[1] != '.' &&
           std::isdigit(static_cast<unsigned char>(word[1])) == 0;
}

/// Returns the flag that `word` names, and whether it has the prefix "no". Throws if it names none.
std::pair<const Flag*, bool> identify(std::string_view word) {
    if (!looksLikeFlag(word))
        throw Error("\"{}\" belongs to no flag. The run input goes after -s, and mdrun is the only command of gmx that "
                    "mdmini stands in for; see mdmini -h.",
                    word);
    const std::string_view name = word.substr(word.starts_with("--") ? 2 : 1);
    if (const Flag* flag = findFlag(name == "help" ? "h" : name)) return {flag, false};
    if (const Flag* flag = name.starts_with("no") ? findFlag(name.substr(2)) : nullptr;
        flag != nullptr && flag->isSwitch())
        return {flag, true};
    const std::string meant = suggestFlag(name);
    throw Error("Unknown flag -{}. {}mdmini -h lists the flags.", name,
                meant.empty() ? "" : fmt::format("Did you mean -{}? ", meant));
}

/// Returns advice for a file in a format that `flag` does not take. `usual` is its name in a format that it does take.
std::string remedyForFormat(std::string_view flag, const std::string& usual) {
    if (flag == "s") return "Make a run input with gmx grompp, and name that.";
    if (flag == "cpi")
        return "Name the checkpoint that the run wrote, or start from this structure with gmx grompp -c.";
    if (flag == "o" || flag == "x")
        return fmt::format("Write {}, and convert that afterwards with gmx trjconv -s.", usual);
    if (flag == "c") return fmt::format("Write {}, and convert that afterwards with gmx editconf.", usual);
    return fmt::format("Name it {}.", usual);
}

} // namespace

CommandLine::CommandLine(std::span<const std::string> words) {
    // As with gmx, only switches may come before the command.
    const auto command = std::ranges::find_if_not(
        words, [](const std::string& word) { return looksLikeFlag(word) && identify(word).first->isSwitch(); });
    const auto isCommand = [&](auto word) { return word == command && *word == "mdrun"; };
    for (auto word = words.begin(); word != words.end();) {
        if (isCommand(word) && ++word == words.end()) break;
        const auto [flag, negated] = identify(*word++);
        std::vector<std::string> value;
        for (int left = flag->mostWords(); left > 0 && word != words.end() && !looksLikeFlag(*word) && !isCommand(word);
             --left)
            value.push_back(*word++);

        add(*flag, negated, value);
    }
}

void CommandLine::add(const Flag& flag, bool negated, std::vector<std::string> value) {
    if (negated && !value.empty()) throw Error("-no{} takes no value, but \"{}\" follows it.", flag.name, value[0]);
    if (flag.needsValue() && value.empty()) throw Error("-{} needs a value: {}.", flag.name, flag.value);
    if (flag.isSwitch() && value.empty()) value = {negated ? "no" : "yes"};
    if (!values_.emplace(flag.name, value).second) throw Error("-{} is given twice. Keep one.", flag.name);
}

std::vector<std::string> CommandLine::words(std::string_view name) const {
    return values_.contains(name) ? values_.at(name) : std::vector<std::string>();
}

std::optional<std::string> CommandLine::text(std::string_view name) const {
    if (!values_.contains(name)) return {};
    return fmt::format("{}", fmt::join(values_.at(name), " "));
}

bool CommandLine::isOn(std::string_view name, bool otherwise) const {
    const std::string value = text(name).value_or(otherwise ? "yes" : "no");
    if (value == "yes" || value == "true" || value == "1") return true;
    if (value == "no" || value == "false" || value == "0") return false;
    throw Error("-{} takes yes or no, not \"{}\".", name, value);
}

std::filesystem::path CommandLine::file(std::string_view name, const std::filesystem::path& usual,
                                        std::initializer_list<std::string_view> others) const {
    const std::string extension = usual.extension().string(), value = text(name).value_or("");
    if (value.empty()) return text("deffnm").value_or(usual.stem().string()) + extension;
    const auto endsValue = [&](std::string_view end) { return lowerCase(value).ends_with(end); };
    if (endsValue(extension) || std::ranges::any_of(others, endsValue)) return value;
    std::vector<std::string_view> known{extension};
    known.insert(known.end(), others);
    if (std::ranges::any_of(std::array{".pdb", ".g96", ".brk", ".ent", ".esp", ".tng", ".cpt"}, endsValue))
        throw Error("-{} {}: mdmini uses only {} here. {}", name, value, fmt::join(known, ", "),
                    remedyForFormat(name, std::filesystem::path(value).replace_extension(extension).string()));
    return value + extension;
}

} // namespace mdmini
