// Evaluates any term of a BondedTable: loads its atoms, applies its formula and hands out the forces.
#pragma once

#include "atoms/particles.h"
#include "model/folded_terms.h"
#include "physics/bonded.h"

namespace mdmini {

/// A BondedResult has the energies of one term, in kJ/mol, and its virial.
struct BondedResult {
    float energy, coulombEnergy;
    Tensor virial;
};

/// BondedTerms is a BondedTable as kernels see it. The terms of a batch all have the same function.
struct BondedTerms {
    Particles particles;
    TermList terms;
    const Function* batchFunction;
    const float* pool;
    Items batches;
    float tableReach2; // nm^2; mdrun skips listed pairs that are further apart

    /// Returns the term in a place among those of the rank's batches.
    MD_HD int termAt(int place) const {
        return batches[place / BondedTable::batchSize] * BondedTable::batchSize + place % BondedTable::batchSize;
    }
    MD_HD int termCount() const { return batches.size() * BondedTable::batchSize; }
    int termRoom() const { return batches.room * BondedTable::batchSize; }
    MD_HD Function functionOf(int index) const { return batchFunction[index / BondedTable::batchSize]; }

    /// A term across a boundary is computed on both sides, but its energy and virial must be counted once.
    MD_HD bool countsHere(int index) const { return particles.isHome(terms[index].atoms[0]); }

    /// Calls `addForce(slot, force)` for each atom of the term, unless none is a home atom.
    template <class AddForce> MD_HD BondedResult evaluate(int index, AddForce addForce) const {
        const BondedTerm term = terms[index];
        if (term.parameters < 0) return {};
        using namespace bonded;
        switch (functionOf(index)) {
        case Function::Bond:
        case Function::HarmonicPotential: return apply<2, harmonicBond<float>>(term, addForce);
        case Function::GromosBond: return apply<2, gromosBond>(term, addForce);
        case Function::Morse: return apply<2, morseBond>(term, addForce);
        case Function::CubicBond: return apply<2, cubicBond>(term, addForce);
        case Function::Fene: return apply<2, feneBond>(term, addForce);
        case Function::RestraintPotential: return apply<2, distanceRestraint>(term, addForce);
        case Function::Angle: return apply<3, harmonicAngle<float>>(term, addForce);
        case Function::GromosAngle: return apply<3, gromosAngle>(term, addForce);
        case Function::RestrictedAngle: return apply<3, restrictedAngle>(term, addForce);
        case Function::LinearAngle: return apply<3, linearAngle>(term, addForce);
        case Function::BondBondCross: return apply<3, bondBondCross>(term, addForce);
        case Function::BondAngleCross: return apply<3, bondAngleCross>(term, addForce);
        case Function::UreyBradley: return apply<3, ureyBradley<float>>(term, addForce);
        case Function::QuarticAngle: return apply<3, quarticAngle>(term, addForce);
        case Function::ProperDihedral:
        case Function::PeriodicImproper: return apply<4, periodicDihedral<float>>(term, addForce);
        case Function::RyckaertBellemans:
        case Function::FourierDihedral: return apply<4, ryckaertBellemans<float>>(term, addForce);
        case Function::RestrictedDihedral: return apply<4, restrictedDihedral>(term, addForce);
        case Function::BendingTorsion: return apply<4, bendingTorsion>(term, addForce);
        case Function::ImproperDihedral: return apply<4, harmonicDihedral>(term, addForce);
        case Function::TabulatedBond:
        case Function::TabulatedPotential: return applyTabulatedBond(term, addForce);
        case Function::TabulatedAngle: return apply<3, tabulated<Angle<>>>(term, addForce);
        case Function::TabulatedDihedral: return apply<4, tabulated<Dihedral<>>>(term, addForce);
        case Function::Cmap: return apply<5, correctionMap>(term, addForce);
        case Function::Pair:
        case Function::NonbondedPair:
        case Function::ChargedPair: return evaluatePair(term, addForce);
        case Function::AngleRestraint: return apply<4, angleRestraint<4>>(term, addForce);
        case Function::AngleRestraintZ: return apply<2, angleRestraint<2>>(term, addForce);
        case Function::DihedralRestraint: return apply<4, dihedralRestraint>(term, addForce);
        case Function::PositionRestraint: return restrain<positionRestraint>(term, addForce);
        case Function::FlatBottomRestraint: return restrain<flatBottomRestraint>(term, addForce);
        default: return {NAN, 0, {}}; // A type that is supported but has no case must not pass for one without force.
        }
    }

    template <class AddForce> MD_HD BondedResult evaluatePair(const BondedTerm& term, AddForce addForce) const {
        return apply<2, bonded::listedLj<float>, true>(term, addForce);
    }

private:
    /// Evaluates a term of N atoms. Each is taken in the image nearest to the one before.
    /// `HasCoulomb` is for listed pairs alone. It adds a Coulomb term with qq = p[2] q0 q1 + p[3].
    template <int N, auto Formula, bool HasCoulomb = false, class AddForce>
    MD_HD BondedResult apply(const BondedTerm& term, AddForce addForce) const {
        std::array<int, N> slot{};
        std::array<Float4, N> xq{};
        int lowest = Particles::absent;
        MD_UNROLL
        for (int k = 0; k < N; ++k) lowest = std::min(lowest, slot[k] = particles.slotOf[term.atoms[k]]);
        if (lowest >= particles.homeSlots) return {};
        MD_UNROLL
        for (int k = 0; k < N; ++k) xq[k] = particles.xq[slot[k]];
        std::array<Vec3, N> r{}, f{};
        MD_UNROLL
        for (int k = 1; k < N; ++k) r[k] = r[k - 1] + particles.cell->box.nearestImage(xq[k].xyz() - xq[k - 1].xyz());

        const float* p = pool + term.parameters;
        BondedResult sums{Formula(r.data(), p, f.data()), 0, {}};
        if constexpr (HasCoulomb) {
            sums.coulombEnergy = bonded::listedCoulomb(r.data(), p[2] * xq[0].w * xq[1].w + p[3], f.data());
            if (norm2(r[1]) >= tableReach2 && particles.status->mishaps.farPair == 0)
                particles.status->mishaps.noteFarPair(term.atoms[0], term.atoms[1]);
        }
        MD_UNROLL
        for (int k = 0; k < N; ++k) {
            addForce(slot[k], f[k]);
            addVirial(sums.virial, r[k], f[k]);
        }
        return sums;
    }

    template <class AddForce> MD_HD BondedResult applyTabulatedBond(const BondedTerm& term, AddForce addForce) const {
        if (particles.isHome(term.atoms[0])) {
            const float* p = pool + term.parameters;
            const float length = norm(particles.cell->box.nearestImage(particles.position(term.atoms[1]) -
                                                                       particles.position(term.atoms[0])));
            if (length * p[1] > p[2] && !particles.status->incident.happened())
                particles.flag(Trouble::BeyondTable, 0, term.atoms[0], length);
        }
        return apply<2, bonded::tabulated<Distance<0, 1>>>(term, addForce);
    }

    /// Evaluates a restraint to a reference position. Only the part of the reference that does not scale with the box
    /// counts towards the virial, and only its diagonal. As in GROMACS, none of it counts along z between walls.
    template <auto Formula, class AddForce>
    MD_HD BondedResult restrain(const BondedTerm& term, AddForce addForce) const {
        const float* p = pool + term.parameters;
        const Box& box = particles.cell->box;
        const int slot = particles.slotOf[term.atoms[0]];
        if (slot >= particles.homeSlots) return {};
        const Vec3 fixed{p[0], p[1], p[2]}, scaled = Vec3{p[3], p[4], p[5]} * box.vectors;
        const Vec3 offset = box.nearestImage(particles.xq[slot].xyz() - (fixed + scaled));
        Vec3 force{};
        const float energy = Formula(offset, p + 6, force);
        addForce(slot, force);
        const Vec3 counted{fixed.x, fixed.y, particles.cell->hasWalls() ? 0 : fixed.z};
        const Vec3 virial = -0.5F * elementwise(offset + counted, force);
        return {energy, 0, {virial.x, virial.y, virial.z, 0, 0, 0}};
    }
};

} // namespace mdmini
