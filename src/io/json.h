// Writes JSON. mdmini reads none.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

namespace mdmini {

/// A JSON value, held as its indented text.
class Json {
public:
    Json() = default; // null
    Json(std::string_view text);
    Json(const std::string& text) : Json(std::string_view(text)) {}
    Json(const char* text) : Json(std::string_view(text)) {}
    template <class Number>
    requires std::is_arithmetic_v<Number> Json(Number number) : text_(fmt::format("{}", number)) {}
    template <class T> Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}
    template <class T> Json(const std::vector<T>& values) {
        std::vector<std::string> items;
        items.reserve(values.size());
        for (const T& value : values) items.push_back(Json(value).text_);
        *this = enclose('[', items, ']', std::is_same_v<T, Json>);
    }

    static Json object(std::initializer_list<std::pair<std::string_view, Json>> members);
    /// Makes a value from the `text` of another, without checking it.
    static Json restore(std::string text);

    const std::string& text() const { return text_; }

private:
    static Json enclose(char open, const std::vector<std::string>& items, char close, bool onLines);

    std::string text_ = "null";
};

} // namespace mdmini
