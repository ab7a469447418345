#include "input/function_types.h"

namespace mdmini {
namespace {

constexpr std::array<FunctionInfo, functionCount> makeTable() {
    std::array<FunctionInfo, functionCount> table{};
    const auto set = [&](Function function, FunctionInfo entry) { table.at(static_cast<int>(function)) = entry; };
    using enum Function;
    set(Bond, {"Bond", 2, "rrrr", true});
    set(GromosBond, {"G96Bond", 2, "rrrr", true});
    set(Morse, {"Morse", 2, "rrrrrr", true});
    set(CubicBond, {"Cubic Bonds", 2, "rrr", true});
    set(Connection, {"Connect Bonds", 2, "", true});
    set(HarmonicPotential, {"Harmonic Pot.", 2, "rrrr", true});
    set(Fene, {"FENE Bonds", 2, "rr", true});
    set(TabulatedBond, {"Tab. Bonds", 2, "rir", true});
    set(TabulatedPotential, {"Tab. Bonds NC", 2, "rir", true});
    set(RestraintPotential, {"Restraint Pot.", 2, "rrrrrrrr", true});
    set(Angle, {"Angle", 3, "drdr", true});
    set(GromosAngle, {"G96Angle", 3, "rrrr", true});
    set(RestrictedAngle, {"Restr. Angles", 3, "drdr", true});
    set(LinearAngle, {"Lin. Angle", 3, "rrrr", true});
    set(BondBondCross, {"Bond-Cross", 3, "rrr", true});
    set(BondAngleCross, {"BA-Cross", 3, "rrrr", true});
    set(UreyBradley, {"U-B", 3, "drrrdrrr", true});
    set(QuarticAngle, {"Quartic Angles", 3, "drrrrr", true});
    set(TabulatedAngle, {"Tab. Angles", 3, "rir", true});
    set(ProperDihedral, {"Proper Dih.", 4, "drdri", true});
    set(RyckaertBellemans, {"Ryckaert-Bell.", 4, "rrrrrrrrrrrr", true});
    set(RestrictedDihedral, {"Restr. Dih.", 4, "drdr", true});
    set(BendingTorsion, {"CBT Dih.", 4, "rrrrrrrrrrrr", true});
    set(FourierDihedral, {"Fourier Dih.", 4, "rrrrrrrrrrrr", true});
    set(ImproperDihedral, {"Improper Dih.", 4, "drdr", true});
    set(PeriodicImproper, {"Per. Imp. Dih.", 4, "drdri", true});
    set(TabulatedDihedral, {"Tab. Dih.", 4, "rir", true});
    set(Cmap, {"CMAP Dih.", 5, "ii", true});
    // Old force fields list these whether or not implicit solvent is on; without it they do nothing.
    set(Gb12, {"GB 1-2 Pol.", 2, "rrrrr", true});
    set(Gb13, {"GB 1-3 Pol.", 2, "rrrrr", true});
    set(Gb14, {"GB 1-4 Pol.", 2, "rrrrr", true});
    set(Pair, {"LJ-14", 2, "rrrr", true});
    set(ChargedPair, {"LJ-14", 2, "rrrrr", true});
    set(NonbondedPair, {"LJC Pairs NB", 2, "rrrr", true});
    set(LennardJones, {"LJ (SR)", 2, "rr", false});
    set(Buckingham, {"Buck.ham (SR)", 2, "rrr", false});
    set(Polarization, {"Polarization", 2, "r", false});
    set(WaterPolarization, {"Water Pol.", 5, "rrrrrr", false});
    set(Thole, {"Thole Pol.", 4, "rrr", false});
    set(AnharmonicPolarization, {"Anharm. Pol.", 2, "rrr", false});
    set(PositionRestraint, {"Position Rest.", 1, "rrrrrrrrrrrr", true});
    set(FlatBottomRestraint, {"Flat-b. P-R.", 1, "irrrrr", true});
    set(DistanceRestraint, {"Dis. Rest.", 2, "iirrrr", true});
    set(OrientationRestraint, {"Orient. Rest.", 2, "iiirrr", false});
    set(AngleRestraint, {"Angle Rest.", 4, "drdri", true});
    set(AngleRestraintZ, {"Angle Rest. Z", 2, "drdri", true});
    set(DihedralRestraint, {"Dih. Rest.", 4, "ddrddr", true});
    set(Constraint, {"Constraint", 2, "rr", true});
    set(UnconnectedConstraint, {"Constr. No Conn.", 2, "rr", true});
    set(Settle, {"Settle", 3, "rr", true});
    set(Site1, {"Virtual site 1", 2, "", true, 121});
    set(Site2, {"Virtual site 2", 3, "r", true});
    set(Site2Fd, {"Virtual site 2fd", 3, "r", true, 118});
    set(Site3, {"Virtual site 3", 4, "rr", true});
    set(Site3Fd, {"Virtual site 3fd", 4, "rr", true});
    set(Site3Fad, {"Virtual site 3fad", 4, "rr", true});
    set(Site3Out, {"Virtual site 3out", 4, "rrr", true});
    set(Site4Fd, {"Virtual site 4fd", 5, "rrr", true});
    set(Site4Fdn, {"Virtual site 4fdn", 5, "rrr", true});
    set(SiteN, {"Virtual site N", 2, "ir", true});
    set(DensityFitting, {"Density fitting", 0, "", false, 117});
    set(NeuralPotential, {"NN Potential", 0, "", false, 137});

    const auto haveStateB = [&](int count, std::initializer_list<Function> functions) {
        for (const Function function : functions) table.at(static_cast<int>(function)).perturbable = count;
    };
    haveStateB(1, {Constraint, UnconnectedConstraint});
    haveStateB(2,
               {Bond, GromosBond, HarmonicPotential, Angle, GromosAngle, RestrictedAngle, LinearAngle, ProperDihedral,
                RestrictedDihedral, ImproperDihedral, PeriodicImproper, Pair, AngleRestraint, AngleRestraintZ});
    haveStateB(3, {Morse, DihedralRestraint});
    haveStateB(4, {RestraintPotential, UreyBradley});
    haveStateB(6, {RyckaertBellemans, BendingTorsion, FourierDihedral, PositionRestraint});
    return table;
}

} // namespace

const FunctionInfo& info(Function function) {
    static constexpr auto table = makeTable();
    return table.at(static_cast<int>(function));
}

} // namespace mdmini
