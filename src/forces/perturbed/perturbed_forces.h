// The forces that depend on lambda, with their derivatives and their energies in foreign states.
#pragma once

#include "device/global_sums.h"
#include "device/work.h"
#include "forces/bonded/bonded_terms.h"
#include "forces/pairs/pair_terms.h"
#include "forces/perturbed/perturbed_list.h"
#include "physics/bonded_slopes.h"
#include "physics/soft_core.h"

namespace mdmini {

/// The items are those of the perturbed list, and then the perturbed terms. Each adds to the sums by itself, since
/// its columns depend on its kind. So one kernel serves every step.
struct AddPerturbedForces {
    PerturbedList list;
    BondedTerms terms;
    PerturbedLaw law, listedLaw;
    const LjPair* ljTable;
    const float* ljPmeCoefficient;
    int typeCount;

    const Lambdas *lambdas, *states;
    Span foreign; // the states whose energies are wanted
    StepWork work;
    GlobalSums sums;
    int firstColumn; // of sum::perturbed

    MD_HD void operator()(int item) const {
        const int term = item - list.itemCount();
        if (term < 0 ? list.sizes[laneOf(item)] <= item / list.laneCount() : !hasHomeAtom(termAt(term))) return;
        const bool counts = work.energy && countsHere(item);
        double ownEnergy = 0;
        for (int state = foreign.begin - 1; state < foreign.end; ++state) {
            const bool isOwn = state < foreign.begin;
            const Lambdas at = isOwn ? *lambdas : states[state];
            const Outcome outcome = term < 0 ? evaluateNeighbours(item, at, isOwn) : evaluateTerm(term, at, isOwn);
            if (!counts) return;
            const double energy = outcome.energy + outcome.coulombEnergy;
            if (isOwn) {
                ownEnergy = energy;
                postValues(item, term < 0 ? Function::LennardJones : terms.functionOf(term), outcome);
            } else {
                add(item, firstColumn + sum::perturbed::foreign(state), energy - ownEnergy);
            }
        }
    }

    /// The perturbed terms are few, and are never folded.
    MD_HD const BondedTerm& termAt(int index) const { return terms.terms.stored[index]; }
    MD_HD int laneOf(int item) const { return item % list.laneCount(); }

    MD_HD bool countsHere(int item) const {
        const int term = item - list.itemCount();
        return term < 0 ? terms.particles.isHome(list.atomOf(laneOf(item)).atom) : terms.countsHere(term);
    }

    /// Calls `visit(slot, r, SoftPair)` for each of an item's neighbours within the cut-off. r leads from that to the
    /// lane's atom.
    template <class Visit> MD_HD void forEachPair(int item, const Lambdas& at, Visit visit) const {
        const int lane = laneOf(item), size = list.sizes[lane];
        const Particles& particles = terms.particles;
        const PerturbedAtom own = list.atomOf(lane);
        const Vec3 x = particles.position(own.atom);
        for (int k = item / list.laneCount(); k < size; k += list.itemsPerLane) {
            const ListEntry entry = list.entry(lane, k);
            const Float4 image = entry.image(particles);
            const int type = particles.type[entry.slot()];
            const Vec3 r = x - image.xyz();
            if (!(norm2(r) < law.plain.cutoff2)) continue;
            const PerturbedAtom other = type == typeCount - 1
                                            ? list.atoms[list.indexOfAtom[particles.atomOf[entry.slot()]]]
                                            : PerturbedAtom{0, {}, {image.w, image.w}, {type, type}};
            const auto inState = [&](int state) {
                const int a = own.type[state], b = other.type[state];
                return PairState{ljTable[a * typeCount + b],
                                 law.plain.coulombScale * own.charge[state] * other.charge[state],
                                 ljPmeCoefficient[a] * ljPmeCoefficient[b]};
            };
            visit(entry.slot(), r, law.included(pairDistance2(r), {inState(0), inState(1)}, ofPairs(at)));
        }
    }

    /// Tells whether a term is a listed or an excluded pair, which `listedPair` evaluates.
    MD_HD bool isPair(int index) const {
        return terms.functionOf(index) == Function::Pair || terms.functionOf(index) == Function::LennardJones;
    }
    MD_HD SoftPair listedPair(int index, const Lambdas& at) const {
        const BondedTerm& term = termAt(index);
        const auto inState = [&](int state) {
            const float* p = terms.pool + term.parameters + state * BondedTable::endWidth;
            return PairState{{6 * p[0], 12 * p[1]}, p[2], p[0]};
        };
        const Ends<PairState> ends{inState(0), inState(1)};
        const float r2 = pairDistance2(separation(term, 0, 1));
        return terms.functionOf(index) == Function::Pair ? listedLaw.included(r2, ends, ofPairs(at))
                                                         : law.excluded(r2, ends, ofPairs(at));
    }

private:
    struct Outcome {
        double energy, coulombEnergy;
        Lambdas slopes;
        Tensor virial;
    };
    using Values = std::array<float, BondedTable::endWidth>;

    MD_HD bool hasHomeAtom(const BondedTerm& term) const {
        bool found = false;
        for (const int atom : term.atoms) found = found || terms.particles.isHome(atom);
        return found && term.parameters >= 0;
    }

    MD_HD void add(int item, int column, double value) const {
        if (value != 0) sums.add(item, column, value);
    }

    MD_HD void postValues(int item, Function function, const Outcome& outcome) const {
        add(item, sum::bonded(function), outcome.energy);
        add(item, sum::coulombOf(function), outcome.coulombEnergy);
        for (int k = 0; k < static_cast<int>(outcome.virial.size()); ++k) add(item, sum::virial + k, outcome.virial[k]);
        for (int k = 0; work.report && k < lambdaCount; ++k)
            add(item, firstColumn + sum::perturbed::slopes + k, outcome.slopes.values[k]);
    }

    /// Adds a pair to the outcome, and returns the force on the atom that `r` leads to.
    MD_HD static Vec3 addPair(Outcome& outcome, Vec3 r, const SoftPair& pair) {
        const Vec3 force = (pair.lj.forceOverR + pair.coulomb.forceOverR) * r;
        outcome.energy += pair.lj.energy;
        outcome.coulombEnergy += pair.coulomb.energy;
        outcome.slopes[Lambda::Vdw] += pair.lj.slope;
        outcome.slopes[Lambda::Coulomb] += pair.coulomb.slope;
        addVirial(outcome.virial, r, force);
        return force;
    }

    MD_HD static std::array<float, 2> ofPairs(const Lambdas& at) {
        return {static_cast<float>(at[Lambda::Coulomb]), static_cast<float>(at[Lambda::Vdw])};
    }

    MD_HD Outcome evaluateNeighbours(int item, const Lambdas& at, bool pushes) const {
        const Particles& particles = terms.particles;
        Outcome outcome{};
        Vec3 total{};
        forEachPair(item, at, [&](int slot, Vec3 r, const SoftPair& pair) {
            const Vec3 force = addPair(outcome, r, pair);
            total += force;
            if (pushes && norm2(force) != 0) particles.addForce(slot, -force);
        });
        if (pushes && norm2(total) != 0) particles.addForce(particles.slotOf[list.atomOf(laneOf(item)).atom], total);
        return outcome;
    }

    MD_HD Outcome evaluateTerm(int index, const Lambdas& at, bool pushes) const {
        const Function function = terms.functionOf(index);
        if (isPair(index)) return evaluateListedPair(index, at, pushes);
        const Lambda component = function == Function::RestraintPotential || function >= Function::PositionRestraint
                                     ? Lambda::Restraint
                                     : Lambda::Bonded;
        const float* ends = terms.pool + termAt(index).parameters;
        Values p{}, change{};
        for (int k = 0; k < BondedTable::endWidth; ++k) {
            p[k] = mix(ends[k], ends[BondedTable::endWidth + k], at[component]);
            change[k] = ends[BondedTable::endWidth + k] - ends[k];
        }
        // The plain formulas take it as a table of one term.
        const BondedTerm term{0, termAt(index).atoms};
        const BondedResult result =
            BondedTerms{terms.particles, {&term}, &function, p.data(), 1, 0}.evaluate(0, [&](int slot, Vec3 force) {
                if (pushes) terms.particles.addForce(slot, force);
            });
        Outcome outcome{result.energy, 0, {}, result.virial};
        if (pushes && work.report) outcome.slopes[component] = slopeOf(function, term, p.data(), change.data());
        return outcome;
    }

    MD_HD Outcome evaluateListedPair(int index, const Lambdas& at, bool pushes) const {
        const Particles& particles = terms.particles;
        const BondedTerm& term = termAt(index);
        Outcome outcome{};
        const Vec3 force = addPair(outcome, separation(term, 0, 1), listedPair(index, at));
        if (pushes) {
            particles.addForce(particles.slotOf[term.atoms[0]], force);
            particles.addForce(particles.slotOf[term.atoms[1]], -force);
        }
        return outcome;
    }

    /// Returns the vector to one atom of a term from the nearest image of another.
    MD_HD Vec3 separation(const BondedTerm& term, int to, int from) const {
        const Particles& particles = terms.particles;
        return particles.cell->box.nearestImage(particles.position(term.atoms[to]) -
                                                particles.position(term.atoms[from]));
    }

    MD_HD float slopeOf(Function function, const BondedTerm& term, const float* p, const float* dp) const {
        namespace slope = bonded::slope;
        if (function == Function::PositionRestraint) {
            const Box& box = terms.particles.cell->box;
            const auto reference = [&](const float* v) {
                return Vec3{v[0], v[1], v[2]} + Vec3{v[3], v[4], v[5]} * box.vectors;
            };
            return slope::positionRestraint(box.nearestImage(terms.particles.position(term.atoms[0]) - reference(p)),
                                            reference(dp), p + 6, dp + 6);
        }
        std::array<Vec3, 4> positions{}; // A term's unused places do no harm.
        for (int k = 1; k < 4; ++k) positions[k] = positions[k - 1] + separation(term, k, k - 1);
        const Vec3* r = positions.data();
        const float phi = Dihedral(r).value;
        switch (function) {
        case Function::Bond:
        case Function::HarmonicPotential: return slope::harmonicBond(r, p, dp);
        case Function::GromosBond: return slope::gromosBond(r, p, dp);
        case Function::Morse: return slope::morseBond(r, p, dp);
        case Function::RestraintPotential: return slope::distanceRestraint(r, p, dp);
        case Function::Angle: return slope::harmonicAngle(r, p, dp);
        case Function::GromosAngle: return slope::gromosAngle(r, p, dp);
        case Function::LinearAngle: return slope::linearAngle(r, p, dp);
        case Function::UreyBradley: return slope::ureyBradley(r, p, dp);
        case Function::ProperDihedral:
        case Function::PeriodicImproper: return slope::periodicDihedral(phi, p, dp);
        case Function::RyckaertBellemans:
        case Function::FourierDihedral: return slope::ryckaertBellemans(phi, dp);
        case Function::ImproperDihedral: return slope::harmonicDihedral(phi, p, dp);
        case Function::DihedralRestraint: return slope::dihedralRestraint(phi, p, dp);
        case Function::AngleRestraint: return slope::angleRestraint(r[1], r[3] - r[2], p, dp);
        case Function::AngleRestraintZ: return slope::angleRestraint(r[1], {0, 0, 1}, p, dp);
        default: return NAN;
        }
    }
};

} // namespace mdmini
