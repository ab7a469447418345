// Defines the physical constants (CODATA 2018), in nm, ps, u, e, K and kJ/mol.
#pragma once

#include <numbers>

namespace mdmini {

constexpr double boltzmann = 0.0083144626181532;       // kJ/mol/K
constexpr double coulombConstant = 138.935457644;      // 1 / (4 pi eps0), kJ nm / (mol e^2)
constexpr double barPerPressureUnit = 16.6053906717;   // bar in 1 kJ/mol/nm^3
constexpr double kgPerM3PerDensityUnit = 1.6605390666; // kg/m^3 in 1 u/nm^3
constexpr double debyePerDipoleUnit = 48.0320471;      // D in 1 e nm
constexpr double pi = std::numbers::pi;
constexpr float piF = std::numbers::pi_v<float>;
constexpr double radiansPerDegree = pi / 180;

} // namespace mdmini
