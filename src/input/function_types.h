// This file names GROMACS's function types: every kind of interaction that a topology can list.
#pragma once

#include <array>
#include <string_view>

namespace mdmini {

/// The numbering is that of tpx version 137 and later. The gaps are pure energy terms.
enum class Function : int {
    Bond,
    GromosBond,
    Morse,
    CubicBond,
    Connection,
    HarmonicPotential,
    Fene,
    TabulatedBond,
    TabulatedPotential,
    RestraintPotential,
    Angle,
    GromosAngle,
    RestrictedAngle,
    LinearAngle,
    BondBondCross,
    BondAngleCross,
    UreyBradley,
    QuarticAngle,
    TabulatedAngle,
    ProperDihedral,
    RyckaertBellemans,
    RestrictedDihedral,
    BendingTorsion,
    FourierDihedral,
    ImproperDihedral,
    PeriodicImproper,
    TabulatedDihedral,
    Cmap,
    Gb12,
    Gb13,
    Gb14,
    Pair = 33,
    ChargedPair = 35,
    NonbondedPair,
    LennardJones,
    Buckingham,
    Polarization = 48,
    WaterPolarization,
    Thole,
    AnharmonicPolarization,
    PositionRestraint,
    FlatBottomRestraint,
    DistanceRestraint,
    OrientationRestraint = 56,
    AngleRestraint = 58,
    AngleRestraintZ,
    DihedralRestraint,
    Constraint = 62,
    UnconnectedConstraint,
    Settle,
    Site1,
    Site2,
    Site2Fd,
    Site3,
    Site3Fd,
    Site3Fad,
    Site3Out,
    Site4Fd,
    Site4Fdn,
    SiteN,
    DensityFitting = 76,
    NeuralPotential = 78,
};

constexpr int functionCount = 95;
inline constexpr std::array tabulatedFunctions{Function::TabulatedBond, Function::TabulatedPotential,
                                               Function::TabulatedAngle, Function::TabulatedDihedral};

/// FunctionInfo says how a .tpr stores a function type, and whether mdmini supports it.
struct FunctionInfo {
    std::string_view name; // as an energy term
    int atoms = 0;
    /// Each letter stands for a stored parameter: r is a real, d a real in degrees, i an integer.
    std::string_view layout;
    bool supported = false;
    int sinceVersion = 0; // the first tpx version that has the type
    int perturbable = 0;  // So many values come first for state A, and are then repeated for B.
};

const FunctionInfo& info(Function function);

constexpr bool isConstraint(Function f) { return f == Function::Constraint || f == Function::UnconnectedConstraint; }
constexpr bool isListedPair(Function f) { return f >= Function::Pair && f <= Function::NonbondedPair; }
constexpr bool isVirtualSite(Function f) { return f >= Function::Site1 && f <= Function::SiteN; }
/// Tells whether the type is an energy term with a list of its own.
constexpr bool isBonded(Function f) { return f <= Function::DihedralRestraint; }

} // namespace mdmini
