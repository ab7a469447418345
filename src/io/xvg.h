// The header of an .xvg file, which is a table over time with labels for Grace.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

namespace mdmini {

struct XvgLabels {
    std::string title, yAxis;
    std::vector<std::string> legends{};
    std::optional<std::string> subtitle{};
};

inline std::string xvgHeader(const XvgLabels& labels) {
    std::string text =
        fmt::format("@    title \"{}\"\n@    xaxis  label \"Time (ps)\"\n@    yaxis  label \"{}\"\n@TYPE xy\n",
                    labels.title, labels.yAxis);
    if (labels.subtitle) text += fmt::format("@ subtitle \"{}\"\n", *labels.subtitle);
    for (std::size_t k = 0; k < labels.legends.size(); ++k)
        text += fmt::format("@ s{} legend \"{}\"\n", k, labels.legends[k]);
    return text;
}

} // namespace mdmini
