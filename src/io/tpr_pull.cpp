// Reads the pull code's part of a .tpr's input record.
#include "io/tpr.h"

namespace mdmini {
namespace {

PullGroup readGroup(XdrReader& in) {
    PullGroup group;
    group.atoms = in.integers(in.integer());
    group.weights = in.reals(in.integer());
    group.pbcAtom = in.integer();
    if (!group.weights.empty() && group.weights.size() != group.atoms.size())
        in.fail("a pull group's weights do not match its atoms");
    return group;
}

void readCoordinate(XdrReader& in, int version, Pull& pull) {
    using namespace mdp;
    PullCoordinate& c = pull.coordinates.emplace_back();
    std::vector<int> groups = in.integers(version < 107 ? 2 : 0);
    c.type = PullType{in.index(static_cast<int>(PullType::External) + 1, "pull type")};
    if (c.type == PullType::External && version >= 110) in.text();
    c.geometry = PullGeometry{in.index(static_cast<int>(PullGeometry::Transformation) + 1, "pull geometry")};
    for (const int group :
         in.integers(version >= 107 ? in.integer() : (c.geometry == PullGeometry::DirectionRelative ? 2 : 0)))
        groups.push_back(group);
    if (groups.size() > c.groups.size()) in.fail("a pull coordinate has too many groups");
    for (const int group : groups)
        c.groups.at(c.groupCount++) = in.checkedIndex(group, pull.groups.size(), "pull group");
    for (int axis = 0; axis < 3; ++axis) c.axes[axis] = in.integer() != 0 ? 1 : 0;
    pull.expressions.push_back(version >= 124 ? in.text() : "");
    c.origin = in.vector();
    c.direction = in.vector();
    in.skip("b"); // pull-coord-start, which grompp has applied
    for (double* value : {&c.init, &c.rate, c.k.data(), &c.k[1]}) *value = in.real();
}

} // namespace

Pull readTprPull(XdrReader& in, int version) {
    Pull pull;
    const int groups = in.count(), coordinates = in.count();
    pull.cylinderRadius = in.real();
    pull.constraintTolerance = in.real();
    pull.printsCentres = in.boolean();
    if (version < 109) in.skip("b");
    pull.printsReference = in.boolean();
    pull.printsComponents = in.boolean();
    pull.nstxout = in.integer();
    pull.nstfout = in.integer();
    pull.followsPreviousCentre = version >= 114 && in.boolean();
    for (int g = 0; g < groups; ++g) pull.groups.push_back(readGroup(in));
    for (int c = 0; c < coordinates; ++c) readCoordinate(in, version, pull);
    pull.averagesPositions = version >= 116 && in.boolean();
    pull.averagesForces = version >= 116 && in.boolean();
    return pull;
}

} // namespace mdmini
