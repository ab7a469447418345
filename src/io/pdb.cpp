#include "io/pdb.h"

#include <fmt/format.h>

#include "base/constants.h"
#include "base/text.h"
#include "io/atom_lines.h"
#include "io/text_reader.h"

namespace mdmini {
namespace {

constexpr float angstroms = 10; // in a nm

/// Returns the element's symbol, which is empty if the topology does not give the atomic number.
std::string_view elementSymbol(int atomicNumber) {
    constexpr std::string_view symbols = "H HeLiBeB C N O F NeNaMgAlSiP S ClArK CaScTiV CrMnFeCoNiCuZnGaGeAsSeBrKr"
                                         "RbSrY ZrNbMoTcRuRhPdAgCdInSnSbTeI XeCsBaLaCePrNdPmSmEuGdTbDyHoErTmYbLuHf"
                                         "TaW ReOsIrPtAuHgTlPbBiPoAtRnFrRaAcThPaU NpPuAmCmBkCfEsFmMdNoLr";
    if (atomicNumber < 1 || atomicNumber > std::ssize(symbols) / 2) return {};
    return trimmed(symbols.substr(2 * atomicNumber - 2, 2));
}

/// The first two columns of a name are those of the element, so that calcium is "CA  " and an alpha carbon " CA ".
std::string alignName(std::string_view name, std::string_view element) {
    const bool fillsFirstColumn =
        name.size() >= 4 || (element.size() == 2 && lowerCase(name).starts_with(lowerCase(element)));
    return fmt::format("{}{}", fillsFirstColumn ? "" : " ", name);
}

/// Builds a box from the lengths of its vectors, in angstroms, and the angles between the last two, the outer two and
/// the first two.
Mat3 boxOfCell(Vec3 lengths, Vec3 degrees) {
    const auto cosine = [](double angle) { return angle == 90 ? 0 : std::cos(angle * radiansPerDegree); };
    const DVec3 y{cosine(degrees.z), std::sqrt(1 - square(cosine(degrees.z))), 0};
    DVec3 z{cosine(degrees.y), (cosine(degrees.x) - cosine(degrees.y) * y.x) / y.y, 0};
    z.z = std::sqrt(1 - norm2(z));
    const DVec3 nm = lengths.as<double>() / angstroms;
    return DMat3{{nm.x, 0, 0}, nm.y * y, nm.z * z}.as<float>();
}

} // namespace

std::string encodePdb(const Topology& top, const Frame& frame) {
    constexpr int lineLength = 79;
    const DMat3 b = frame.box.as<double>();
    const auto degrees = [](DVec3 u, DVec3 v) { return std::acos(dot(u, v) / (norm(u) * norm(v))) * 180 / pi; };
    std::string text =
        fmt::format("TITLE     {}\nCRYST1{:9.3f}{:9.3f}{:9.3f}{:7.2f}{:7.2f}{:7.2f} P 1           1\nMODEL        1\n",
                    top.name, angstroms * norm(b.x), angstroms * norm(b.y), angstroms * norm(b.z), degrees(b.y, b.z),
                    degrees(b.x, b.z), degrees(b.x, b.y));
    appendAtomLines(text, top, lineLength, [&](auto out, const AtomLabel& label) {
        const Vec3 x = angstroms * frame.x[label.index];
        const std::string_view element = elementSymbol(label.atomicNumber);
        const std::string residue = std::string(label.residue) + (label.residue.size() < 4 ? " " : "");
        fmt::format_to(out, "ATOM  {:5} {:<4.4} {:>4.4} {:4}    {:8.3f}{:8.3f}{:8.3f}  1.00  0.00{:>12}\n",
                       (label.index + 1) % 100000, alignName(label.name, element), residue, label.residueNumber % 10000,
                       x.x, x.y, x.z, element);
    });
    return std::move(text) + "TER\nENDMDL\n";
}

Frame decodePdbFrame(std::string_view& text, std::string_view fileName, const Mat3& lastBox) {
    TextReader in(text, fileName, ".pdb");
    Frame frame;
    frame.box = lastBox;
    while (!in.isAtEnd()) {
        const std::string_view line = in.nextLine();
        if (line.starts_with("TITLE")) readTitle(line, frame);
        if (line.starts_with("CRYST1"))
            frame.box = boxOfCell(in.columns(6, 9, "the box"), in.columns(33, 7, "the box"));
        if (line.starts_with("ATOM") || line.starts_with("HETATM"))
            frame.x.push_back(in.columns(30, 8, "an atom") / angstroms);
        if (line.starts_with("ENDMDL") || trimmed(line) == "END") break;
    }
    return frame;
}

} // namespace mdmini
