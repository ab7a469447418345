#include "io/json.h"

#include <fmt/ranges.h>

namespace mdmini {

Json::Json(std::string_view text) : text_("\"") {
    for (const char letter : text) {
        if (letter == '"' || letter == '\\') text_ += '\\';
        if (static_cast<unsigned char>(letter) < ' ') text_ += fmt::format("\\u{:04x}", int{letter});
        else text_ += letter;
    }
    text_ += '"';
}

Json Json::object(std::initializer_list<std::pair<std::string_view, Json>> members) {
    std::vector<std::string> items;
    for (const auto& [name, value] : members) items.push_back(fmt::format("{}: {}", Json(name).text_, value.text_));
    return enclose('{', items, '}', true);
}

Json Json::restore(std::string text) {
    Json value;
    value.text_ = std::move(text);
    return value;
}

Json Json::enclose(char open, const std::vector<std::string>& items, char close, bool onLines) {
    if (!onLines || items.empty()) return restore(fmt::format("{}{}{}", open, fmt::join(items, ", "), close));
    std::string indented(1, open);
    for (const char letter : fmt::format("\n{}", fmt::join(items, ",\n")))
        indented += letter == '\n' ? "\n  " : std::string(1, letter);
    return restore(indented + '\n' + close);
}

} // namespace mdmini
