#include "io/tpr.h"

#include "base/error.h"

namespace mdmini {
namespace {

struct Header {
    int atomCount, temperatureGroupCount;
    bool hasParameters, hasTopology, hasX, hasV, hasF, hasBox;
};

Header readHeader(XdrReader& in, RunInput& input) {
    constexpr std::size_t programOffset = 8;
    if (in.rest().size() < programOffset || !in.rest().substr(programOffset).starts_with("VERSION"))
        throw Error("{} is not a GROMACS run input. Make one with gmx grompp, and name it with -s.", in.fileName());
    input.writer = in.text();
    const int precision = in.integer();
    if (precision != 4 && precision != 8) in.fail(fmt::format("it claims {}-byte numbers", precision));
    in.doublePrecision = input.doublePrecision = precision == 8;

    const int version = input.formatVersion = in.integer();
    if (version < oldestTprVersion || version > newestTprVersion)
        throw Error("{} has format version {} (written by GROMACS {}), but mdmini reads {} to {} ({}). "
                    "Make it again with the gmx grompp of one of those releases.",
                    in.fileName(), version, input.writer, oldestTprVersion, newestTprVersion, tprReleases);
    in.skip("i"); // generation
    if (const std::string tag = in.text(); tag != "release")
        throw Error("{} comes from a modified GROMACS (tag \"{}\"). Make it again with a released gmx grompp.",
                    in.fileName(), tag);

    Header header{};
    header.atomCount = in.integer();
    header.temperatureGroupCount = in.count();
    in.skip("ir"); // lambda state
    for (bool* flag :
         {&header.hasParameters, &header.hasTopology, &header.hasX, &header.hasV, &header.hasF, &header.hasBox})
        *flag = in.boolean();
    if (!header.hasParameters || !header.hasTopology || !header.hasX || !header.hasBox)
        throw Error("{} lacks run parameters, topology, coordinates or box. Make it again with gmx grompp.",
                    in.fileName());
    return header;
}

/// The 2020 pre-releases stored each byte of a little-endian body as an integer.
std::string narrowBytes(std::string_view widened) {
    std::string bytes;
    for (std::size_t at = 3; at < widened.size(); at += 4) bytes += widened[at];
    return bytes;
}

/// Groups are stored in the topology and their settings with the parameters, so the two must agree.
void checkGroups(const XdrReader& in, const RunInput& input) {
    const auto check = [&](GroupKind kind, std::size_t count, std::string_view what) {
        const std::vector<std::uint8_t>& ofAtom = input.topology.groups(kind).ofAtom;
        in.checkedIndex(ofAtom.empty() ? 0 : *std::ranges::max_element(ofAtom), count, what);
    };
    check(GroupKind::Temperature, input.parameters.temperatureGroups.size(), "temperature group");
    if (const int count = input.parameters.energyGroupCount; count > 1) {
        check(GroupKind::Energy, count, "energy group");
        in.checkedIndex(count - 1, input.topology.groups(GroupKind::Energy).names.size(), "energy group");
    }
    if (!input.parameters.freezeDims.empty())
        check(GroupKind::Freeze, input.parameters.freezeDims.size(), "freeze group");
    if (!input.parameters.accelerations.empty())
        check(GroupKind::Acceleration, input.parameters.accelerations.size(), "acceleration group");
    if (input.parameters.walls.count == 2)
        for (const int type : input.parameters.walls.atomTypes)
            in.checkedIndex(type, input.topology.atomTypeCount, "wall-atomtype");
    if (!input.parameters.pull) return;
    for (const PullGroup& group : input.parameters.pull->groups) {
        for (const int atom : group.atoms) in.checkedIndex(atom, input.x.size(), "pulled atom");
        if (group.pbcAtom >= 0) in.checkedIndex(group.pbcAtom, input.x.size(), "pbcatom");
    }
}

} // namespace

RunInput parseTpr(std::string_view bytes, const std::string& fileName) {
    constexpr int firstPackedVersion = 119;
    XdrReader in(bytes, fileName);
    RunInput input;
    const Header header = readHeader(in, input);
    std::string narrowed;
    if (input.formatVersion >= firstPackedVersion) {
        const auto bodySize = in.get<std::uint64_t>();
        in.packed = true;
        in.littleEndian = input.formatVersion == firstPackedVersion && in.rest().size() == 4 * bodySize;
        if (in.littleEndian) narrowed = narrowBytes(in.rest());
        in.continueIn(in.littleEndian ? narrowed : in.take(bodySize));
    }

    input.box = in.matrix();
    in.skip("r", 9); // the box's proportions, which follow from it
    input.boxVelocity = in.matrix();
    in.skip("r", header.temperatureGroupCount);
    input.topology = readTprTopology(in, input.formatVersion);
    if (input.topology.atomCount != header.atomCount) in.fail("its header and topology differ in the number of atoms");
    input.x = in.vectors(header.atomCount);
    input.v = header.hasV ? in.vectors(header.atomCount) : std::vector<Vec3>(header.atomCount);
    if (header.hasF) in.skip("rrr", header.atomCount);
    input.parameters = readTprParameters(in, input.formatVersion);
    if (!in.rest().empty()) in.fail(fmt::format("{} bytes follow its last field", in.rest().size()));
    checkGroups(in, input);
    return input;
}

RunInput readTpr(const Path& path) { return parseTpr(InputFile(path).bytes(), path.string()); }

} // namespace mdmini
