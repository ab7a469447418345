// The short-range and 1-4 energies of each pair of energy groups. They are passes of their own, on the steps that
// sample energies, so the kernels for the forces know nothing of groups.
#pragma once

#include "forces/perturbed/perturbed_forces.h"

namespace mdmini {

MD_HD int energyGroupOf(const Particles& particles, int atom) { return particles.traits[atom].energyGroup; }

/// Books the pairs of the outer lists. An item is one of the lanes that share a slot's list.
struct BookPairs {
    PairInput in;
    GroupSums groups;
    int lanes;

    int count() const { return in.lists.clusterCount * clusterSize * lanes; }

    MD_HD void operator()(int item) const {
        const Particles& particles = in.particles;
        const int slot = item / lanes, cluster = slot / clusterSize;
        if (particles.atomOf[slot] < 0) return;
        const Vec3 x = particles.xq[slot].xyz();
        // Most neighbours are of one group, so energies are gathered until the group changes.
        int other = 0;
        double coulomb = 0, lj = 0;
        const auto book = [&](int next) {
            const double share = in.lists.countedShare(cluster);
            groups.add(item, energyGroupOf(particles, particles.atomOf[slot]), other, share * coulomb, share * lj);
            coulomb = lj = 0;
            other = next;
        };
        const SectionSizes sizes = in.lists.outerSizes[cluster];
        for (int k = item % lanes; k < sizes.total(); k += lanes) {
            const ListEntry entry = in.lists.outerOf(cluster).entry(sizes, k);
            const float r2 = pairDistance2(x - entry.image(particles).xyz());
            if (!(r2 < in.law.cutoff2)) continue;
            const PairMask mask = k < sizes.masked ? in.lists.masksOf(cluster)[k] : PairMask::none();
            const PairResult<float> pair = evaluate(slot, entry.slot(), r2, mask);
            if (const int group = energyGroupOf(particles, particles.atomOf[entry.slot()]); group != other) book(group);
            coulomb += pair.coulombEnergy;
            lj += pair.ljEnergy;
        }
        book(0);
    }

private:
    MD_HD PairResult<float> evaluate(int slot, int otherSlot, float r2, PairMask mask) const {
        const Particles& particles = in.particles;
        const int a = particles.type[slot], b = particles.type[otherSlot], i = slot % clusterSize;
        const float qq = in.law.coulombScale * particles.xq[slot].w * particles.xq[otherSlot].w;
        const LjCoefficients<float> c = in.ljBetween(a, b);
        // The two Gaussian kernels differ only in their forces.
        return in.law.coulombKernel == CoulombKernel::ReactionField
                   ? interact<CoulombKernel::ReactionField, LjKernel::General, Section::Masked>(in.law, r2, qq, c, mask,
                                                                                                i)
                   : interact<CoulombKernel::Gaussian, LjKernel::General, Section::Masked>(in.law, r2, qq, c, mask, i);
    }
};

/// Books a bonded term, if it is a listed pair.
struct BookListedPairs {
    BondedTerms terms;
    GroupSums groups;

    MD_HD void operator()(int place) const {
        if (place >= terms.termCount()) return;
        const int index = terms.termAt(place);
        const Function function = terms.functionOf(index);
        const BondedTerm term = terms.terms[index];
        if (!isListedPair(function) || term.parameters < 0 || !terms.countsHere(index)) return;
        const BondedResult pair = terms.evaluatePair(term, [](int /*slot*/, Vec3 /*force*/) {});
        groups.add(index, energyGroupOf(terms.particles, term.atoms[0]), energyGroupOf(terms.particles, term.atoms[1]),
                   pair.coulombEnergy, pair.energy, function != Function::NonbondedPair);
    }
};

/// Books the pairs with a perturbed atom. Its items are those of `forces`.
struct BookPerturbedPairs {
    AddPerturbedForces forces;
    GroupSums groups;

    MD_HD void operator()(int item) const {
        const Particles& particles = forces.terms.particles;
        if (!forces.countsHere(item)) return;
        const auto book = [&](int atom, int other, const SoftPair& pair, bool isListed) {
            groups.add(item, energyGroupOf(particles, atom), energyGroupOf(particles, other), pair.coulomb.energy,
                       pair.lj.energy, isListed);
        };
        const int index = item - forces.list.itemCount();
        if (index < 0) {
            forces.forEachPair(item, *forces.lambdas, [&](int slot, Vec3 /*r*/, const SoftPair& pair) {
                book(forces.list.atomOf(forces.laneOf(item)).atom, particles.atomOf[slot], pair, false);
            });
        } else if (const BondedTerm& term = forces.termAt(index); term.parameters >= 0 && forces.isPair(index)) {
            book(term.atoms[0], term.atoms[1], forces.listedPair(index, *forces.lambdas),
                 forces.terms.functionOf(index) == Function::Pair);
        }
    }
};

} // namespace mdmini
