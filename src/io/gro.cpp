#include "io/gro.h"

#include <fmt/format.h>

#include "io/atom_lines.h"
#include "io/text_reader.h"

namespace mdmini {

std::string encodeGro(const Topology& top, const Frame& frame) {
    constexpr int wrapAt = 100000, lineLength = 69;
    std::string text = fmt::format("{}\n{:5}\n", top.name, top.atomCount);
    appendAtomLines(text, top, lineLength, [&](auto out, const AtomLabel& label) {
        const Vec3 x = frame.x[label.index];
        fmt::format_to(out, "{:5}{:<5.5}{:>5.5}{:5}{:8.3f}{:8.3f}{:8.3f}", label.residueNumber % wrapAt, label.residue,
                       label.name, (label.index + 1) % wrapAt, x.x, x.y, x.z);
        if (!frame.v.empty()) {
            const Vec3 v = frame.v[label.index];
            fmt::format_to(out, "{:8.4f}{:8.4f}{:8.4f}", v.x, v.y, v.z);
        }
        *out = '\n';
    });
    for (const float element : listBox(frame.box)) text += fmt::format(" {:9.5f}", element);
    return std::move(text) + '\n';
}

Frame decodeGroFrame(std::string_view& text, std::string_view fileName) {
    TextReader in(text, fileName, ".gro");
    Frame frame;
    readTitle(in.nextLine(), frame);
    std::string_view countLine = in.nextLine();
    const double atomCount = takeNumber(countLine).value_or(-1);
    if (!(atomCount >= 0)) in.fail("the number of atoms");
    while (static_cast<double>(frame.x.size()) < atomCount) {
        constexpr std::size_t start = 20;
        const std::string_view line = in.nextLine();
        const std::size_t firstPoint = line.find('.', start), secondPoint = line.find('.', firstPoint + 1);
        if (firstPoint == std::string_view::npos || secondPoint == std::string_view::npos) in.fail("an atom");
        frame.x.push_back(in.columns(start, secondPoint - firstPoint, "an atom")); // Other writers give more decimals.
    }
    in.nextLine();
    frame.box = in.box();
    in.isAtEnd();
    return frame;
}

} // namespace mdmini
