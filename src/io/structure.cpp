#include "io/structure.h"

#include <fmt/format.h>

#include "io/gro.h"
#include "physics/constants.h"

namespace mdmini {
namespace {

std::string encodePdb(const Topology& top, const Frame& frame) {
    constexpr float angstroms = 10;
    const DMat3 b = frame.box.as<double>();
    const auto degrees = [](DVec3 u, DVec3 v) { return std::acos(dot(u, v) / (norm(u) * norm(v))) * 180 / pi; };
    std::string text =
        fmt::format("TITLE     {}\nCRYST1{:9.3f}{:9.3f}{:9.3f}{:7.2f}{:7.2f}{:7.2f} P 1           1\nMODEL        1\n",
                    top.name, angstroms * norm(b.x), angstroms * norm(b.y), angstroms * norm(b.z), degrees(b.y, b.z),
                    degrees(b.x, b.z), degrees(b.x, b.y));
    top.forEachLabel([&](const AtomLabel& label) {
        const Vec3 x = angstroms * frame.x[label.index];
        const std::string name = fmt::format("{}{}", label.name.size() < 4 ? " " : "", label.name);
        const std::string residue = std::string(label.residue) + (label.residue.size() < 4 ? " " : "");
        fmt::format_to(std::back_inserter(text),
                       "ATOM  {:5} {:<4.4} {:>4.4} {:4}    {:8.3f}{:8.3f}{:8.3f}  1.00  0.00\n",
                       (label.index + 1) % 100000, name, residue, label.residueNumber % 10000, x.x, x.y, x.z);
    });
    return text + "TER\nENDMDL\n";
}

std::string encodeG96(const Topology& top, const Frame& frame) {
    std::string text = fmt::format("TITLE\n{}\nEND\n", top.name);
    const auto out = std::back_inserter(text);
    for (const auto& block : {std::pair{"POSITION", &frame.x}, {"VELOCITY", &frame.v}}) {
        if (block.second->empty()) continue;
        fmt::format_to(out, "{}\n", block.first);
        top.forEachLabel([&](const AtomLabel& label) {
            const Vec3 value = (*block.second)[label.index];
            fmt::format_to(out, "{:5} {:<5.5} {:<5.5}{:7}{:15.9f}{:15.9f}{:15.9f}\n", label.residueNumber % 100000,
                           label.residue, label.name, (label.index + 1) % 10000000, value.x, value.y, value.z);
        });
        text += "END\n";
    }
    text += "BOX\n";
    for (const float element : listBox(frame.box)) fmt::format_to(out, "{:15.9f}", element);
    return text + "\nEND\n";
}

} // namespace

std::string encodeStructure(const Path& path, const Topology& top, const Frame& frame) {
    if (path.extension() == ".pdb") return encodePdb(top, frame);
    return path.extension() == ".g96" ? encodeG96(top, frame) : encodeGro(top, frame);
}

} // namespace mdmini
