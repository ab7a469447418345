#include "io/g96.h"

#include <fmt/format.h>

#include "io/atom_lines.h"
#include "io/text_reader.h"

namespace mdmini {
namespace {

/// Reads up to and including the END of a block, whose name has been taken.
void readBlock(TextReader& in, std::string_view name, Frame& frame) {
    constexpr std::size_t namesWidth = 24, numberWidth = 15;
    for (std::string_view line = in.nextLine(); trimmed(line) != "END"; line = in.nextLine()) {
        if (in.isAtEnd()) in.fail("the END of a block");
        if (line.starts_with('#') || trimmed(line).empty()) continue;
        if (name == "POSITION") frame.x.push_back(in.columns(namesWidth, numberWidth, "an atom"));
        if (name == "POSITIONRED") frame.x.push_back(in.columns(0, numberWidth, "an atom"));
        if (name == "BOX") frame.box = in.box();
        if (name != "TIMESTEP") continue;
        const std::optional<double> step = takeNumber(line), time = takeNumber(line);
        if (!step || !time || !(std::abs(*step) < mostSteps)) in.fail("the step and the time");
        frame.step = static_cast<std::int64_t>(*step);
        frame.time = *time;
    }
}

} // namespace

std::string encodeG96(const Topology& top, const Frame& frame) {
    constexpr int lineLength = 70;
    std::string text = fmt::format("TITLE\n{}\nEND\n", top.name);
    for (const auto& block : {std::pair{"POSITION", &frame.x}, {"VELOCITY", &frame.v}}) {
        if (block.second->empty()) continue;
        text += fmt::format("{}\n", block.first);
        appendAtomLines(text, top, lineLength, [&](auto out, const AtomLabel& label) {
            const Vec3 value = (*block.second)[label.index];
            fmt::format_to(out, "{:5} {:<5.5} {:<5.5}{:7}{:15.9f}{:15.9f}{:15.9f}\n", label.residueNumber % 100000,
                           label.residue, label.name, (label.index + 1) % 10000000, value.x, value.y, value.z);
        });
        text += "END\n";
    }
    text += "BOX\n";
    for (const float element : listBox(frame.box)) text += fmt::format("{:15.9f}", element);
    return std::move(text) + "\nEND\n";
}

Frame decodeG96Frame(std::string_view& text, std::string_view fileName) {
    TextReader in(text, fileName, ".g96");
    Frame frame;
    for (std::string_view name; name != "BOX" && !in.isAtEnd();) {
        name = trimmed(in.nextLine());
        if (name.empty() || name.starts_with('#')) continue;
        if (!std::ranges::all_of(name, [](char letter) { return letter >= 'A' && letter <= 'Z'; }))
            in.fail("the name of a block");
        readBlock(in, name, frame);
    }
    in.isAtEnd();
    return frame;
}

} // namespace mdmini
