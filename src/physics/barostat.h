// This file has the equations of the barostats. Each proposes the next box, and the atoms follow it affinely.
//
// In the formulas, B is the box with its vectors as rows, V its volume, P the pressure tensor, P0 `target`, kappa
// `compressibility` and Dt `interval`. The sign * multiplies matrices element by element.
#pragma once

#include "base/constants.h"
#include "physics/box.h"
#include "physics/random.h"

namespace mdmini {

enum class Barostat { None, Berendsen, ParrinelloRahman, CRescale };
enum class Isotropy { Isotropic, SemiIsotropic, Anisotropic };

/// Returns P = 2 (kinetic - virial) / V in bar, from tensors in kJ/mol.
MD_HD DMat3 pressureTensor(const DMat3& kinetic, const DMat3& virial, const DMat3& box) {
    return (2 * barPerPressureUnit / volume(box)) * (kinetic - virial);
}

/// A PressureCoupling holds a barostat's settings and equations. Its state is kept by integrate/coupling.h.
struct PressureCoupling {
    Barostat method;
    Isotropy isotropy;
    double interval, tau;  // ps
    DMat3 target;          // bar
    DMat3 compressibility; // 1/bar
    /// Surface-tension coupling is semi-isotropic, and its P0 along x and y is that along z less gamma / B_zz.
    bool holdsTension;
    double tension; // gamma, in bar nm, for all surfaces together

    /// Returns the matrix mu = fold(1 + strain) that scales box and positions, x' = x mu.
    /// The method is that of Berendsen et al., J. Chem. Phys. 81, 3684 (1984).
    MD_HD DMat3 berendsenScaling(const DMat3& pressure, const DMat3& box) const {
        return holdsTension ? tensionScaling(pressure, box) : fold(DMat3::identity() + strain(pressure, box));
    }

    /// Returns the diagonal matrix of C-rescale, mu_aa = exp(strain_aa + noise_a).
    /// With s_a^2 = 2 kB T kappa_aa Dt / (tau V) and standard normal R1 and R2, the isotropic noise is s_x R1 / 3 on
    /// every axis. The semi-isotropic noise is s_x R1 / sqrt(6) on x and y, and s_z R2 / sqrt(3) on z.
    /// The method is the stochastic cell rescaling of Bernetti and Bussi, J. Chem. Phys. 153, 114107 (2020).
    MD_HD DMat3 stochasticScaling(const DMat3& pressure, const DMat3& box, double kelvin, RandomStream random) const {
        const double variance = 2 * barPerPressureUnit * boltzmann * kelvin * interval / (tau * volume(box));
        const double lateral = std::sqrt(variance * compressibility.x.x),
                     normal = std::sqrt(variance * compressibility.z.z);
        const DVec3 r = random.normals().as<double>();
        const DVec3 noise = isotropy == Isotropy::Isotropic
                                ? (lateral * r.x / 3) * DVec3{1, 1, 1}
                                : DVec3{lateral * r.x, lateral * r.x, std::sqrt(2.0) * normal * r.y} / std::sqrt(6.0);
        const DVec3 exponent = diagonalOf(strain(pressure, box)) + noise;
        return DMat3::diagonal({std::exp(exponent.x), std::exp(exponent.y), std::exp(exponent.z)});
    }

    /// Returns what one Berendsen or C-rescale scaling adds to the conserved energy: -2 tr((mu - 1) virial).
    MD_HD static double scalingWork(const DMat3& scaling, const DMat3& virial) {
        return -2 * trace((scaling - DMat3::identity()) * virial);
    }

    /// Returns d2B/dt2 = V w * G in nm/ps^2, where G = fold(B^-T (P - P0)) and w holds the inverse masses.
    /// Rows that are coupled together (all if isotropic, x and y if semi-isotropic) take g B in place of G, where g is
    /// their mean of G_aa / B_aa. Isotropic coupling uses w_xx throughout.
    /// The method is that of Parrinello and Rahman, J. Appl. Phys. 52, 7182 (1981).
    MD_HD DMat3 boxAcceleration(const DMat3& pressure, const DMat3& box) const {
        const DMat3 w = inverseMasses(box);
        DMat3 push = fold(transpose(invertBox(box)) * (pressure - targetFor(box, pressure.z.z)));
        const DVec3 relative{push.x.x / box.x.x, push.y.y / box.y.y, push.z.z / box.z.z};
        if (isotropy == Isotropy::Isotropic)
            return (volume(box) * w.x.x * (relative.x + relative.y + relative.z) / 3) * box;
        if (isotropy == Isotropy::SemiIsotropic) {
            push.x = (relative.x + relative.y) / 2 * box.x;
            push.y = (relative.x + relative.y) / 2 * box.y;
        }
        return volume(box) * elementwise(w, push);
    }

    /// Returns what Parrinello-Rahman coupling adds to the conserved energy, in kJ/mol:
    /// V tr(P0) / 3 - gamma A plus the sum of (dB_ab/dt)^2 / (2 w_ab) over the elements that can move.
    MD_HD double boxEnergy(const DMat3& box, const DMat3& boxVelocity) const {
        const DMat3 w = inverseMasses(box);
        double energy = volume(box) * (trace(target) / 3 - tension / box.z.z);
        for (int a = 0; a < 3; ++a)
            for (int b = 0; b <= a; ++b)
                if (w[a][b] > 0) energy += square(boxVelocity[a][b]) / (2 * w[a][b]);
        return energy / barPerPressureUnit;
    }

    /// Gives the next box, or its velocity, the proportions of the present `box` wherever the coupling keeps those.
    MD_HD DMat3 keepShape(DMat3 next, const DMat3& box) const {
        const int columns = isotropy == Isotropy::Isotropic ? 3 : (isotropy == Isotropy::SemiIsotropic ? 2 : 0);
        for (int row = 1; row < 3; ++row)
            for (int column = 0; column < columns; ++column)
                next[row][column] = next.x.x * (box[row][column] / box.x.x);
        return next;
    }

private:
    /// Returns P0. A surface tension counts from the pressure `normal` to the surfaces.
    MD_HD DMat3 targetFor(const DMat3& box, double normal) const {
        const double lateral = normal - tension / box.z.z;
        return holdsTension ? DMat3::diagonal({lateral, lateral, target.z.z}) : target;
    }

    /// Berendsen's coupling to a surface tension first relaxes P_zz by d = (Dt / tau) (P0_zz - P_zz), with mu_zz = 1 -
    /// kappa_zz d. Then mu_xx = mu_yy = 1 + Dt kappa_xx / (2 tau) (gamma / (mu_zz B_zz) + (P_xx + P_yy) / 2 - P_zz -
    /// d).
    MD_HD DMat3 tensionScaling(const DMat3& pressure, const DMat3& box) const {
        const double relaxed = compressibility.z.z != 0 ? interval / tau * (target.z.z - pressure.z.z) : 0;
        const double normal = 1 - compressibility.z.z * relaxed;
        const double excess = tension / (normal * box.z.z) + (pressure.x.x + pressure.y.y) / 2 - pressure.z.z - relaxed;
        const double lateral = 1 + interval * compressibility.x.x / (2 * tau) * excess;
        return DMat3::diagonal({lateral, lateral, normal});
    }

    /// Moves the upper triangle to the lower one, which to first order only rotates the box.
    MD_HD static DMat3 fold(const DMat3& a) {
        return {{a.x.x, 0, 0}, {a.y.x + a.x.y, a.y.y, 0}, {a.z.x + a.x.z, a.z.y + a.y.z, a.z.z}};
    }

    /// Returns Dt / (3 tau) kappa * (P - P0), after averaging P over the axes that are coupled together.
    MD_HD DMat3 strain(DMat3 pressure, const DMat3& box) const {
        const double mean = trace(pressure) / 3, lateral = (pressure.x.x + pressure.y.y) / 2;
        if (isotropy == Isotropy::Isotropic) pressure = DMat3::diagonal({mean, mean, mean});
        if (isotropy == Isotropy::SemiIsotropic) pressure = DMat3::diagonal({lateral, lateral, pressure.z.z});
        return (interval / (3 * tau)) * elementwise(compressibility, pressure - targetFor(box, target.z.z));
    }

    /// Returns w = 4 pi^2 kappa / (3 tau^2 L), where L is the largest diagonal element of the box.
    MD_HD DMat3 inverseMasses(const DMat3& box) const {
        const double longest = std::max(std::max(box.x.x, box.y.y), box.z.z);
        return (square(2 * pi / tau) / (3 * longest)) * compressibility;
    }
};

} // namespace mdmini
