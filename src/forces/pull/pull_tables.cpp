#include "forces/pull/pull_tables.h"

#include "base/error.h"

namespace mdmini::pull {

Tables::Tables(const Model& model) : coordinates(model.input.parameters.pull->coordinates) {
    const Pull& settings = *model.input.parameters.pull;
    for (int g = 0; g < std::ssize(settings.groups); ++g) addGroup(model, g, describeGroup(model, g));
    for (int c = 0; c < std::ssize(coordinates); ++c) {
        PullCoordinate& coordinate = coordinates[c];
        if (coordinate.geometry == mdp::PullGeometry::Cylinder) {
            addGroup(model, coordinate.groups[0], {Group::Kind::Cylinder, -1, 0, c, 0});
            coordinate.groups[0] = static_cast<int>(groups.size()) - 1;
        }
        if (coordinate.isConstraint()) requireConstrainable(model, c);
        const auto begin = static_cast<int>(program.size());
        try {
            if (coordinate.geometry == mdp::PullGeometry::Transformation)
                std::ranges::copy(compileExpression(settings.expressions[c], c), std::back_inserter(program));
        } catch (const Error& error) {
            throw Error("In pull-coord{}-expression, {}. Correct it and rerun gmx grompp.", c + 1, error.what());
        }
        expressions.push_back({begin, static_cast<int>(program.size())});
    }
}

void Tables::requireConstrainable(const Model& model, int index) const {
    const Group &first = groups[coordinates[index].groups[0]], &second = groups[coordinates[index].groups[1]];
    if (first.inverseMass + second.inverseMass == 0 || first.kind != Group::Kind::Plain ||
        second.kind != Group::Kind::Plain)
        throw Error("Pull coordinate {} is a constraint, but its groups are both fixed, or one has cosine weighting or "
                    "is a cylinder. Make it an umbrella, and rerun gmx grompp.",
                    index + 1);

    // The tables have the masses of the first step, with which a later constraint would not conserve momentum.
    const Parameters& p = model.input.parameters;
    const auto changesMass = [&](int atom) {
        const Ends<float> mass = model.atoms.endsOf(atom).mass;
        return mass[0] != mass[1];
    };
    for (const int g : std::span(coordinates[index].groups).first<2>())
        if (p.growsLambda() && std::ranges::any_of(p.pull->groups[g].atoms, changesMass))
            throw Error("Pull coordinate {} is a constraint, which cannot follow the masses that delta-lambda changes "
                        "in its group {}. Give these atoms the same mass in both states, or make it an umbrella, and "
                        "rerun gmx grompp.",
                        index + 1, g);
}

Group Tables::describeGroup(const Model& model, int index) const {
    const PullGroup& group = model.input.parameters.pull->groups[index];
    if (group.atoms.size() <= 1) return {Group::Kind::Plain, group.atoms.empty() ? -1 : group.atoms.front(), 0, 0, 0};
    if (group.pbcAtom >= 0) return {Group::Kind::Plain, group.pbcAtom, 0, 0, 0};
    DVec3 axes{};
    for (const PullCoordinate& c : coordinates)
        if (std::count(c.groups.begin(), c.groups.begin() + c.groupCount, index) > 0) axes += c.axes;
    const int axis = axes.z != 0 ? 2 : (axes.y != 0 ? 1 : 0);
    if (axes[axis] != axes.x + axes.y + axes.z)
        throw Error("Pull group {} has cosine weighting, which works along one axis only. Give it a pbcatom, and rerun "
                    "gmx grompp.",
                    index);
    return {Group::Kind::Cosine, -1, axis, 0, 0};
}

void Tables::addGroup(const Model& model, int source, Group group) {
    const Pull& settings = *model.input.parameters.pull;
    const PullGroup& own = settings.groups[source];
    const auto weightOf = [&](std::size_t k) { return own.weights.empty() ? 1 : own.weights[k]; };
    const auto massOf = [&](int atom) {
        return own.atoms.size() == 1 && model.atoms.mass[atom] == 0 ? 1 : model.atoms.mass[atom];
    };
    double total = 0, squares = 0;
    bool isFixed = own.atoms.empty();
    for (std::size_t k = 0; k < own.atoms.size(); ++k) {
        total += weightOf(k) * massOf(own.atoms[k]);
        squares += square(weightOf(k)) * massOf(own.atoms[k]);
        isFixed = isFixed || model.atoms.traits[own.atoms[k]].frozenAxes != 0;
    }
    if (!own.atoms.empty() && total == 0)
        throw Error("Pull group {} has no mass. Choose other atoms or weights, and rerun gmx grompp.", source);
    group.inverseMass = isFixed ? 0 : squares / square(total);

    const auto first = static_cast<int>(members.size());
    const Box box = Box::from(model.input.cell());
    const Vec3 reference = group.referenceAtom >= 0 ? box.wrap(model.input.x[group.referenceAtom]) : Vec3{};
    DVec3 centre{};
    for (std::size_t k = 0; k < own.atoms.size(); ++k) {
        const int atom = own.atoms[k];
        members.push_back(
            {atom, static_cast<int>(groups.size()), weightOf(k) * massOf(atom) / total, weightOf(k) * total / squares});
        centre += members.back().share * (reference + box.nearestImage(model.input.x[atom] - reference)).as<double>();
    }
    membersOf.push_back({first, static_cast<int>(members.size())});
    constexpr int chunkSize = 4;
    const bool isCylinder = group.kind == Group::Kind::Cylinder;
    for (int begin = first; begin < membersOf.back().end; begin += chunkSize)
        (isCylinder ? cylinderChunks : chunks).push_back({begin, std::min(begin + chunkSize, membersOf.back().end)});
    if (!isCylinder) startCentres.insert(startCentres.end(), {centre.x, centre.y, centre.z});
    startGroups.push_back(group);
    if (settings.followsPreviousCentre && own.atoms.size() > 1) group.referenceAtom = -1;
    groups.push_back(group);
}

} // namespace mdmini::pull
