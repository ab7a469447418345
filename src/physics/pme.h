// The formulas of smooth particle-mesh Ewald (PME). Essmann et al., J. Chem. Phys. 103, 8577 (1995).
//
// Charges are spread onto a mesh by a window, the mesh is Fourier transformed, and each mode rho(h) is multiplied by
// the influence function G. The energy is V = 1 / (2 volume) * sum of G(h) |rho(h)|^2 / |window(h)|^2. Transformed
// back, the mesh is the potential, and the window's slope gathers the forces from it.
#pragma once

#include "base/constants.h"
#include "physics/box.h"
#include "physics/lambda.h"
#include "physics/pme_window.h"

namespace mdmini {

/// Where a position lies on a mesh.
struct MeshPoint {
    IVec3 cell; // the first point that it touches; always within the mesh
    Vec3 offset;

    MD_HD MeshPoint(Vec3 x, const Box& box, IVec3 size) : cell{}, offset{} {
        const Vec3 fraction = box.fractionsOf(x);
        MD_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const float u = (fraction[axis] - std::floor(fraction[axis])) * static_cast<float>(size[axis]);
            cell[axis] = clampedIndex(u, size[axis]);
            offset[axis] = u - static_cast<float>(cell[axis]);
        }
    }
};

/// An atom's points are below twice the size, because no mesh is smaller than its order.
MD_HD int meshIndex(IVec3 point, IVec3 size) {
    return (wrapOnce(point.x, size.x) * size.y + wrapOnce(point.y, size.y)) * size.z + wrapOnce(point.z, size.z);
}

/// Spreads a charge: calls `add(i, j, k, share)` for the points at these offsets from the atom's cell.
template <class Window, class Add>
MD_HD void spreadCharge(Vec3 offset, const WindowPolynomials& window, float amount, Add add) {
    const Window x(offset.x, window), y(offset.y, window), z(offset.z, window);
    MD_UNROLL
    for (int i = 0; i < Window::order; ++i) {
        MD_UNROLL
        for (int j = 0; j < Window::order; ++j) {
            const float row = amount * x.weight[i] * y.weight[j];
            MD_UNROLL
            for (int k = 0; k < Window::order; ++k) add(i, j, k, row * z.weight[k]);
        }
    }
}

/// Returns the gradient, per mesh cell, of the potential that `read(i, j, k)` gives at offsets from the atom's cell.
template <class Window, class Read> MD_HD Vec3 meshGradient(Vec3 offset, const WindowPolynomials& window, Read read) {
    const Window x(offset.x, window), y(offset.y, window), z(offset.z, window);
    Vec3 gradient{};
    MD_UNROLL
    for (int i = 0; i < Window::order; ++i) {
        Vec3 plane{};
        MD_UNROLL
        for (int j = 0; j < Window::order; ++j) {
            float value = 0, slope = 0;
            MD_UNROLL
            for (int k = 0; k < Window::order; ++k) {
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

constexpr Lambda lambdaOf(PmeKind kind) { return kind == PmeKind::Coulomb ? Lambda::Coulomb : Lambda::Vdw; }

struct PmeSettings {
    PmeKind kind;
    IVec3 size;
    int order;
    float splitting; // beta or gamma in 1/nm, or the cut-off of a polynomial split in nm
    float scale;     // 1 / (4 pi eps0 eps_r) for Coulomb

    float largestAmount; // on any atom
    bool polynomialSplit = false, prolateWindow = false;
    WindowPolynomials window{};
};

/// Calls `function.operator()<Window>()` with the window that the settings name.
template <class Function> void withPmeWindow(const PmeSettings& settings, Function function) {
    if (settings.prolateWindow) return function.template operator()<ProlateWindow>();
    if (settings.order == 4) return function.template operator()<Spline<4>>();
    if (settings.order == 5) return function.template operator()<Spline<5>>();
    return function.template operator()<Spline<6>>();
}

/// A mesh's tables are one array. It has a factor that undoes the window for every frequency along x, then y, then z.
/// For a polynomial split, the spectrum X(s) and its slope follow in turn, for s = 0, step, 2 step and so on.
struct SpectrumTable {
    static constexpr float step = 0.25F;
    static constexpr int length = 256; // X is taken as 0 beyond the table.
};

/// The part of a mesh that a rank transforms and solves: all of it, a slab or nothing. It always spreads onto all of
/// it.
struct PmePart {
    PmeSettings settings;
    Span planes; // along x: those that it transforms along y and z
    Span rows;   // along y: the modes that it solves

    static PmePart whole(const PmeSettings& settings) { return {settings, {0, settings.size.x}, {0, settings.size.y}}; }

    MD_HD bool isWhole() const { return planes.size() == settings.size.x; }
    MD_HD int pointCount() const { return settings.size.x * settings.size.y * settings.size.z; }
    /// A real-to-complex transform keeps half of the modes along z.
    MD_HD int depth() const { return settings.size.z / 2 + 1; }
    MD_HD int modeCount() const { return settings.size.x * rows.size() * depth(); }
    /// Returns a mode's place along the three axes.
    MD_HD IVec3 modeAt(int index) const {
        const int row = index / depth();
        return {row / rows.size(), rows.begin + row % rows.size(), index - row * depth()};
    }
    /// Returns the number of modes that a slab has between its transforms along y and z and that along x.
    MD_HD int planeModeCount() const { return isWhole() ? 0 : planes.size() * settings.size.y * depth(); }
};

struct alignas(8) Complex {
    float re, im;
};

struct ModeSums {
    float energy;
    Tensor virial;

    MD_HD void operator+=(const ModeSums& other) {
        energy += other.energy;
        MD_UNROLL
        for (std::size_t k = 0; k < virial.size(); ++k) virial[k] += other.virial[k];
    }
};

/// The influence function G, by which a mode of the density becomes the potential's, and -2 dG/d(h^2) for the virial.
struct Influence {
    float green, strain;
};

/// Returns G = scale X(s) / (pi h^2) for the polynomial split, where s = 2 pi h rc. X is interpolated by Hermite's
/// cubic, and the virial takes that cubic's own slope.
MD_HD Influence polynomialInfluence(const PmeSettings& settings, const float* spectrum, float h2) {
    const float s = 2 * piF * settings.splitting * std::sqrt(h2), place = s * (1 / SpectrumTable::step);
    if (!(h2 > 0 && place < SpectrumTable::length - 1)) return {0, 0};
    const float* at = spectrum + 2 * static_cast<int>(place);
    const float t = place - std::floor(place), rise = at[2] - at[0];
    const float first = at[1] * SpectrumTable::step, last = at[3] * SpectrumTable::step;
    const float second = 3 * rise - 2 * first - last, third = first + last - 2 * rise;
    const float value = at[0] + t * (first + t * (second + t * third)),
                slope = first + t * (2 * second + 3 * t * third);
    const float bare = settings.scale / (piF * h2);
    return {bare * value, bare * (2 * value - place * slope) / h2};
}

/// This is for the Gaussian split. `h2` is the square of the mode's frequency, in 1/nm^2. With y = pi h / splitting,
///     Coulomb:     G = scale exp(-y^2) / (pi h^2), and 0 at h = 0;
///     dispersion:  G = -pi^(3/2) splitting^3 / 3 * ((1 - 2 y^2) exp(-y^2) + 2 sqrt(pi) y^3 erfc(y)).
MD_HD Influence gaussianInfluence(const PmeSettings& settings, float h2) {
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

/// This holds what solving does to one mode. It depends on the box, but not on the charges.
class ModeSolver {
public:
    ModeSolver() = default;
    MD_HD ModeSolver(const PmePart& part, const Box& box, const float* tables, IVec3 m) {
        const PmeSettings& settings = part.settings;
        const IVec3 size = settings.size;
        const IVec3 frequency{2 * m.x < size.x ? m.x : m.x - size.x, 2 * m.y < size.y ? m.y : m.y - size.y, m.z};
        h_ = frequency.as<float>() * transpose(box.inverse);
        const Influence influence = settings.polynomialSplit
                                        ? polynomialInfluence(settings, tables + size.x + size.y + size.z, norm2(h_))
                                        : gaussianInfluence(settings, norm2(h_));
        const float window = volume(box.inverse) * tables[m.x] * tables[size.x + m.y] * tables[size.x + size.y + m.z];
        factor_ = window * influence.green;
        strain_ = window * influence.strain;
        halfCopies_ = m.z == 0 || 2 * m.z == size.z ? 0.5F : 1;
    }

    /// The mode of the density times this is the potential's.
    MD_HD float factor() const { return factor_; }

    /// Returns the energy and virial of a mode of the density.
    MD_HD ModeSums sumsOf(Complex mode) const {
        const float power = halfCopies_ * (square(mode.re) + square(mode.im)), energy = power * factor_;
        ModeSums sums{energy, {-energy / 2, -energy / 2, -energy / 2, 0, 0, 0}};
        addOuter(sums.virial, (0.5F * power * strain_) * h_, h_);
        return sums;
    }

private:
    Vec3 h_{};
    float factor_ = 0, strain_ = 0, halfCopies_ = 0;
};

} // namespace mdmini
