// Sorts the words of a command line into flags and their values.
#pragma once

#include <charconv>
#include <filesystem>
#include <limits>
#include <map>
#include <optional>
#include <vector>

#include "app/flags.h"
#include "base/error.h"

namespace mdmini {

/// A parsed command line, in which each flag is known and occurs once. Every failure is an Error that names the flag.
class CommandLine {
public:
    /// `words` leaves out the program's name, and may include the command `mdrun`.
    explicit CommandLine(std::span<const std::string> words);

    /// Returns the flag's value, if it was given. A bare switch has "yes" or "no", and a bare file flag an empty text.
    std::optional<std::string> text(std::string_view name) const;
    /// Returns the words of the flag's value one by one.
    std::vector<std::string> words(std::string_view name) const;
    bool isOn(std::string_view name, bool otherwise = false) const;

    template <class Number>
    std::optional<Number> number(std::string_view name, Number least,
                                 Number most = std::numeric_limits<Number>::max() / 2) const {
        const auto value = text(name);
        if (!value) return {};
        Number parsed = 0;
        const char* last = value->data() + value->size();
        const auto [end, failure] = std::from_chars(value->data(), last, parsed);
        if (failure != std::errc{} || end != last || !(parsed >= least && parsed <= most))
            throw Error("-{} takes a {}number from {} to {}, not \"{}\".", name,
                        std::is_integral_v<Number> ? "whole " : "", least, most, *value);
        return parsed;
    }

    /// Returns the meaning of the first choice that starts with the flag's value. The first choice is also the default.
    template <class T>
    T choice(std::string_view name, std::initializer_list<std::pair<std::string_view, T>> choices) const {
        const std::optional<std::string> value = text(name);
        std::vector<std::string_view> names;
        for (const auto& [word, meaning] : choices) {
            if (!value || (!value->empty() && word.starts_with(*value))) return meaning;
            names.push_back(word);
        }
        throw Error("-{} takes {} or {}, not \"{}\".", name, fmt::join(names.begin(), names.end() - 1, ", "),
                    names.back(), *value);
    }

    /// Returns the flag's value, else that of -deffnm, else `usual`. The name gets the extension of `usual`, unless the
    /// flag's value ends in that or in one of the `others`.
    std::filesystem::path file(std::string_view name, const std::filesystem::path& usual,
                               std::initializer_list<std::string_view> others = {}) const;

private:
    void add(const Flag& flag, bool negated, std::vector<std::string> value);

    std::map<std::string_view, std::vector<std::string>> values_;
};

} // namespace mdmini
