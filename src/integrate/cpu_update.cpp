// Groups of one shape are loaded one by one, and their constraints solved together, a group in each lane.
#include "integrate/cpu_update.h"

#include "device/cpu/pack.h"

namespace mdmini::MD_SIMD_LEVEL {
namespace {

MD_HD void put(Pack& to, int lane, float value) { to.lanes[lane] = value; }

MD_HD void put(Vector<Pack>& to, int lane, Vec3 value) {
    put(to.x, lane, value.x);
    put(to.y, lane, value.y);
    put(to.z, lane, value.z);
}

template <class Packs, class T, std::size_t N> MD_HD void put(Packs& to, int lane, const std::array<T, N>& values) {
    MD_UNROLL
    for (std::size_t k = 0; k < N; ++k) put(to[k], lane, values[k]);
}

template <std::size_t N>
MD_HD void take(const std::array<Vector<Pack>, N>& from, int lane, std::array<Vec3, N>& values) {
    MD_UNROLL
    for (std::size_t k = 0; k < N; ++k)
        values[k] = {from[k].x.lanes[lane], from[k].y.lanes[lane], from[k].z.lanes[lane]};
}

/// Spare lanes repeat the last group, so that they converge too.
template <class Shape, bool HasSite, class Rule> Tensor moveRun(const MoveGroups<Rule>& op, Items items, Span run) {
    using Rigid = RigidGroup<Shape, Pack>;
    const Mobility<Rule> atoms = op.atoms;
    const Box box = atoms.particles.cell->box;
    std::array<MovingGroup<Rule, Shape, HasSite>, laneCount> groups{};
    typename Rigid::Field r{}, v{};
    std::array<Pack, Shape::atoms> inverseMass{};
    std::array<Pack, 3> lengths{};
    // The groups' slots lie all over the memory, so all are asked for before any is waited for.
    for (int place = run.begin; place < run.end; ++place)
        for (int k = 0; k < Shape::atoms; ++k) {
            const int slot = atoms.particles.slotOf[op.groups[items[place]].atoms[k]];
            __builtin_prefetch(atoms.particles.xq + slot, 1);
            __builtin_prefetch(atoms.particles.f + slot, 1);
        }
    for (int lane = 0; lane < laneCount; ++lane) {
        const int g = items[std::min(run.begin + lane, run.end - 1)];
        groups[lane].load(atoms, box, op.groups[g], op.recipeOf(g));
        put(r, lane, groups[lane].r);
        put(v, lane, groups[lane].v);
        put(inverseMass, lane, groups[lane].inverseMass);
        put(lengths, lane, op.recipeOf(g).lengths);
    }

    Rigid rigid(r, inverseMass);
    const auto correct = [&] {
        const LaneMask met = rigid.constrain(v, atoms.rule.dt, lengths);
        for (int lane = 0; lane < run.size(); ++lane) {
            take(v, lane, groups[lane].v);
            if (met.lanes[lane] == 0) atoms.countFailure(groups[lane].m[0].atom);
        }
    };
    correct();
    const std::array<Pack, 6> virials = rigid.virial(atoms.rule.forcePerImpulse);
    if constexpr (Rule::revises) {
        for (int lane = 0; lane < run.size(); ++lane) {
            groups[lane].revise(atoms);
            put(v, lane, groups[lane].v);
        }
        correct();
    }

    Tensor virial{};
    for (int lane = 0; lane < run.size(); ++lane) {
        groups[lane].accept(atoms, box);
        MD_UNROLL
        for (std::size_t k = 0; k < virial.size(); ++k) virial[k] += virials[k].lanes[lane];
    }
    return virial;
}

template <class Rule> Tensor moveItems(const MoveGroups<Rule>& op, const Items items, Span places) {
    Tensor total{};
    for (Span run{places.begin, 0}; run.begin < places.end; run.begin = run.end) {
        run.end = run.begin + 1;
        const int first = items[run.begin];
        const Tensor virial = op.moveWith(first, [&]<class Shape, bool HasSite>() {
            const auto isAlike = [&](int g) {
                return g < op.groupCount && op.recipeOf(g).shape == op.recipeOf(first).shape;
            };
            while (run.end < std::min(run.begin + laneCount, places.end) && isAlike(items[run.end])) ++run.end;
            return moveRun<Shape, HasSite>(op, items, run);
        });
        for (std::size_t k = 0; k < total.size(); ++k) total[k] += virial[k];
    }
    return total;
}

} // namespace
} // namespace mdmini::MD_SIMD_LEVEL

namespace mdmini {

template <SimdLevel, class Rule> Tensor moveInLanes(const MoveGroups<Rule>& op, Items items, Span places) {
    return MD_SIMD_LEVEL::moveItems(op, items, places);
}
template Tensor moveInLanes<SimdLevel::MD_SIMD_LEVEL>(const MoveGroups<LeapFrog>&, Items, Span);
template Tensor moveInLanes<SimdLevel::MD_SIMD_LEVEL>(const MoveGroups<Langevin>&, Items, Span);

} // namespace mdmini
