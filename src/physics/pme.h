// The formulas of smooth particle-mesh Ewald (PME). Essmann et al., J. Chem. Phys. 103, 8577 (1995).
//
// Charges are spread onto a mesh by a window, the mesh is Fourier transformed, and each mode rho(h) is multiplied by
// the influence function G. The energy is V = 1 / (2 volume) * sum of G(h) |rho(h)|^2 / |window(h)|^2. Transformed
// back, the mesh is the potential, and the window's slope gathers the forces from it.
#pragma once

#include "base/constants.h"
#include "physics/box.h"

namespace mdmini {

constexpr int lowestPmeOrder = 4, highestPmeOrder = 6;

/// Calls `function.operator()<Order>()`.
template <class Function> void withPmeOrder(int order, Function function) {
    if (order == 4) return function.template operator()<4>();
    if (order == 5) return function.template operator()<5>();
    return function.template operator()<6>();
}

/// The cardinal B-spline and its slope on the `Order` consecutive mesh points that a position touches.
template <int Order, class Real = float> struct Spline {
    std::array<Real, Order> weight{}, slope{};

    /// `t` in [0, 1] is the position within its mesh cell.
    MD_HD explicit Spline(Real t) {
        weight[0] = 1;
        MD_UNROLL
        for (int order = 2; order <= Order; ++order) {
            const Real scale = Real{1} / static_cast<Real>(order - 1);
            MD_UNROLL
            for (int k = Order - 1; k >= 0; --k) {
                if (k >= order) continue;
                const Real left = k > 0 ? weight[k - 1] : 0, right = k < order - 1 ? weight[k] : 0;
                slope[k] = left - right;
                const Real rising = k > 0 ? (t + static_cast<Real>(order - 1 - k)) * left : 0;
                const Real falling = k < order - 1 ? (static_cast<Real>(k + 1) - t) * right : 0;
                weight[k] = scale * (k == 0 ? falling : (k == order - 1 ? rising : rising + falling));
            }
        }
    }
};

/// Where a position lies on a mesh.
struct MeshPoint {
    IVec3 cell; // the first point that it touches; always within the mesh
    Vec3 offset;

    MD_HD MeshPoint(Vec3 x, const Box& box, IVec3 size) : cell{}, offset{} {
        const Vec3 fraction = x * box.inverse;
        MD_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const float u = (fraction[axis] - std::floor(fraction[axis])) * static_cast<float>(size[axis]);
            cell[axis] = clampedIndex(u, size[axis]);
            offset[axis] = u - static_cast<float>(cell[axis]);
        }
    }
};

/// The index must be below twice the size. An atom's points are, because no mesh is smaller than its order.
MD_HD int wrapOnce(int index, int size) { return index < size ? index : index - size; }

MD_HD int meshIndex(IVec3 point, IVec3 size) {
    return (wrapOnce(point.x, size.x) * size.y + wrapOnce(point.y, size.y)) * size.z + wrapOnce(point.z, size.z);
}

/// Spreads a charge: calls `add(i, j, k, share)` for the points at these offsets from the atom's cell.
template <int Order, class Add> MD_HD void spreadCharge(Vec3 offset, float amount, Add add) {
    const Spline<Order> x(offset.x), y(offset.y), z(offset.z);
    MD_UNROLL
    for (int i = 0; i < Order; ++i) {
        MD_UNROLL
        for (int j = 0; j < Order; ++j) {
            const float row = amount * x.weight[i] * y.weight[j];
            MD_UNROLL
            for (int k = 0; k < Order; ++k) add(i, j, k, row * z.weight[k]);
        }
    }
}

/// Returns the gradient, per mesh cell, of the potential that `read(i, j, k)` gives at offsets from the atom's cell.
template <int Order, class Read> MD_HD Vec3 meshGradient(Vec3 offset, Read read) {
    const Spline<Order> x(offset.x), y(offset.y), z(offset.z);
    Vec3 gradient{};
    MD_UNROLL
    for (int i = 0; i < Order; ++i) {
        Vec3 plane{};
        MD_UNROLL
        for (int j = 0; j < Order; ++j) {
            float value = 0, slope = 0;
            MD_UNROLL
            for (int k = 0; k < Order; ++k) {
                const float potential = read(i, j, k);
                value += potential * z.weight[k];
                slope += potential * z.slope[k];
            }
            plane += Vec3{value * y.weight[j], value * y.slope[j], slope * y.weight[j]};
        }
        gradient += Vec3{plane.x * x.slope[i], plane.y * x.weight[i], plane.z * x.weight[i]};
    }
    return gradient;
}

MD_HD Vec3 meshForce(Vec3 gradient, float amount, const Box& box, IVec3 size) {
    return -amount * (elementwise(gradient, size.as<float>()) * transpose(box.inverse));
}

enum class PmeKind { Coulomb, Dispersion };

struct PmeSettings {
    PmeKind kind;
    IVec3 size;
    int order;
    float splitting; // beta or gamma, 1/nm
    float scale;     // 1 / (4 pi eps0 eps_r) for Coulomb

    float largestAmount; // on any atom
};

/// A whole mesh, or one rank's slab of it.
struct PmePart {
    PmeSettings settings;
    Span planes; // along x: where it takes charges
    Span rows;   // along y: the modes that it solves

    static PmePart whole(const PmeSettings& settings) { return {settings, {0, settings.size.x}, {0, settings.size.y}}; }
    /// The result is even, which keeps the slab's own planes aligned for the transform.
    MD_HD static int paddingFor(int order) { return roundUp(order - 1, 2); }

    MD_HD bool isWhole() const { return planes.size() == settings.size.x; }
    /// A slab has spare planes on both sides, so that an atom that touches it needs no test for each point.
    MD_HD int padding() const { return isWhole() ? 0 : paddingFor(settings.order); }
    MD_HD IVec3 storedSize() const { return {planes.size() + 2 * padding(), settings.size.y, settings.size.z}; }
    MD_HD int storedPointCount() const { return storedSize().x * settings.size.y * settings.size.z; }
    /// A real-to-complex transform keeps half of the modes along z.
    MD_HD int depth() const { return settings.size.z / 2 + 1; }
    MD_HD int modeCount() const { return settings.size.x * rows.size() * depth(); }
    /// Returns the number of modes that a slab has between its transforms along y and z and that along x.
    MD_HD int planeModeCount() const { return isWhole() ? 0 : planes.size() * settings.size.y * depth(); }

    /// Returns where an atom is among the stored points. If it does not touch this part, its amount becomes 0.
    MD_HD MeshPoint locate(Float4& atom, const Box& box) const {
        MeshPoint point(atom.xyz(), box, settings.size);
        if (isWhole()) return point;
        const int stored = point.cell.x - planes.begin + padding(), reach = planes.size() + padding();
        point.cell.x = stored < 0 ? stored + settings.size.x : wrapOnce(stored, settings.size.x);
        if (point.cell.x < reach) return point;
        atom.w = 0;
        point.cell.x = 2 * point.cell.x < settings.size.x + reach ? reach - 1 : 0; // the side from which it may come in
        return point;
    }
};

struct alignas(8) Complex {
    float re, im;
};

struct ModeSums {
    float energy;
    Tensor virial;
};

/// The influence function G, by which a mode of the density becomes the potential's, and -2 dG/d(h^2) for the virial.
struct Influence {
    float green, strain;
};

/// `h2` is the square of the mode's frequency, in 1/nm^2. With y = pi h / splitting,
///     Coulomb:     G = scale exp(-y^2) / (pi h^2), and 0 at h = 0;
///     dispersion:  G = -pi^(3/2) splitting^3 / 3 * ((1 - 2 y^2) exp(-y^2) + 2 sqrt(pi) y^3 erfc(y)).
MD_HD Influence influenceAt(const PmeSettings& settings, float h2) {
    const float width = square(piF * quickInverse(settings.splitting)), gaussian = std::exp(-width * h2);
    float green = 0, strain = 0;
    if (settings.kind == PmeKind::Dispersion) {
        const float y = std::sqrt(width * h2), screened = std::sqrt(piF) * y * std::erfc(y);
        const float atZero = -piF * std::sqrt(piF) * cube(settings.splitting) / 3;
        green = atZero * ((1 - 2 * y * y) * gaussian + 2 * y * y * screened);
        strain = 6 * width * atZero * (gaussian - screened);
    } else if (h2 > 0) {
        green = settings.scale * gaussian * quickInverse(piF * h2);
        strain = 2 * green * (1 / h2 + width);
    }
    return {green, strain};
}

/// Turns one mode of the transformed density into the potential's, in place.
/// `inverseModuli` holds 1 / |spline transform|^2 for x, then y, then z.
MD_HD ModeSums solveMode(const PmePart& part, const Box& box, const float* inverseModuli, int index, Complex& mode) {
    const PmeSettings& settings = part.settings;
    const IVec3 size = settings.size;
    const int row = index / part.depth();
    const IVec3 m{row / part.rows.size(), part.rows.begin + row % part.rows.size(), index - row * part.depth()};
    const IVec3 frequency{2 * m.x < size.x ? m.x : m.x - size.x, 2 * m.y < size.y ? m.y : m.y - size.y, m.z};
    const Vec3 h = frequency.as<float>() * transpose(box.inverse);
    const auto [green, strain] = influenceAt(settings, norm2(h));

    const float factor =
        volume(box.inverse) * inverseModuli[m.x] * inverseModuli[size.x + m.y] * inverseModuli[size.x + size.y + m.z];
    const float copies = m.z == 0 || 2 * m.z == size.z ? 1 : 2;
    const float power = 0.5F * copies * factor * (square(mode.re) + square(mode.im));
    mode = {mode.re * factor * green, mode.im * factor * green};

    const float energy = power * green;
    ModeSums sums{energy, {-energy / 2, -energy / 2, -energy / 2, 0, 0, 0}};
    addOuter(sums.virial, (0.5F * power * strain) * h, h);
    return sums;
}

} // namespace mdmini
