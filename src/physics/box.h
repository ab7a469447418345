// This file has the geometry of the periodic box, whose three vectors are the rows of a lower-triangular matrix.
#pragma once

#include <algorithm>

#include "base/vec.h"

namespace mdmini {

template <class T> MD_HD T volume(const Matrix<T>& box) { return box.x.x * box.y.y * box.z.z; }

/// Returns the inverse of a lower-triangular matrix. A position times the box's inverse gives box fractions.
template <class T> MD_HD Matrix<T> invertBox(const Matrix<T>& b) {
    const T x = 1 / b.x.x, y = 1 / b.y.y, z = 1 / b.z.z;
    return {{x, 0, 0}, {-b.y.x * x * y, y, 0}, {(b.y.x * b.z.y * y - b.z.x) * x * z, -b.z.y * y * z, z}};
}

/// Returns the longest list radius for which the shifts of a Cell reach every image.
MD_HD double longestListRadius(const DMat3& box) {
    return std::min(std::min(box.x.x, box.y.y - std::abs(box.z.y)), box.z.z);
}

/// Returns the longest cut-off within which an atom meets only one image of another.
MD_HD double longestCutoff(const DMat3& box) {
    const double shortest = std::min(std::min(norm(box.x), norm(box.y)), norm(box.z));
    return std::min(shortest / 2, longestListRadius(box));
}

/// Returns a box of the same lattice, with no vector tilted by much more than half of an earlier one.
MD_HD DMat3 reduceTilt(DMat3 box) {
    const auto excess = [](double tilt, double length) {
        return std::abs(tilt) > 0.5005 * length ? std::rint(tilt / length) : 0.0;
    };
    box.z -= excess(box.z.y, box.y.y) * box.y;
    box.z -= excess(box.z.x, box.x.x) * box.x;
    box.y -= excess(box.y.x, box.x.x) * box.x;
    return box;
}

/// A Box finds periodic images in single precision. `inverse` must be the inverse of `vectors`, as `from` makes it.
struct Box {
    Mat3 vectors;
    Mat3 inverse;

    MD_HD static Box from(const DMat3& box) { return {box.as<float>(), invertBox(box).as<float>()}; }

    /// Returns `x * inverse`, and spares a kernel the registers for the zeros.
    MD_HD Vec3 fractionsOf(Vec3 x) const {
        return {x.x * inverse.x.x + x.y * inverse.y.x + x.z * inverse.z.x, x.y * inverse.y.y + x.z * inverse.z.y,
                x.z * inverse.z.z};
    }

    /// Returns the image of a position in the brick [0, xx] x [0, yy] x [0, zz]. One that is outside by no more than
    /// rounding stays there, so that wrapping again changes no bit.
    MD_HD Vec3 wrap(Vec3 x) const {
        const auto boxesOut = [](float fraction) {
            return std::abs(fraction - 0.5F) < 0.500001F ? 0 : std::floor(fraction);
        };
        x -= boxesOut(x.z * inverse.z.z) * vectors.z;
        x -= boxesOut(x.y * inverse.y.y) * vectors.y;
        x -= boxesOut(x.x * inverse.x.x) * vectors.x;
        return x;
    }

    /// Returns the shortest image of a difference that is known to be under half of every edge of the brick.
    template <class Real> MD_HD Vector<Real> nearImage(Vector<Real> d) const {
        d -= rint(d.z * inverse.z.z) * vectors.z.as<Real>();
        d -= rint(d.y * inverse.y.y) * vectors.y.as<Real>();
        d -= rint(d.x * inverse.x.x) * vectors.x.as<Real>();
        return d;
    }
    /// Returns the square of half the brick's shortest edge. An image within that is the shortest one.
    MD_HD float nearReach2() const { return square(std::min(std::min(vectors.x.x, vectors.y.y), vectors.z.z) / 2); }

    /// Returns the shortest image of any difference.
    MD_HD Vec3 nearestImage(Vec3 d) const {
        d = nearImage(d);
        if (norm2(d) <= nearReach2()) return d;
        Vec3 best = d;
        for (int k = 0; k < 27; ++k) {
            const Vec3 image = d + IVec3{k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1}.as<float>() * vectors;
            if (norm2(image) < norm2(best)) best = image;
        }
        return best;
    }
};

/// Two atoms in the brick can be neighbours through up to two x vectors and one each of y and z.
constexpr int shiftCount = 5 * 3 * 3;
/// This extra shift moves a padding slot away from all others too; it pads pair lists.
constexpr int farShift = shiftCount;
constexpr float farAway = 1e5F; // nm

/// Tells whether the box is lower-triangular, and small enough for padding to be out of reach.
inline bool isBox(const DMat3& box) {
    return box.x.y == 0 && box.x.z == 0 && box.y.z == 0 && norm(box.x) + norm(box.y) + norm(box.z) < farAway / 2;
}

/// A Cell is the box as the force kernels read it, with a table of the shifts to neighbouring images.
///
/// Between walls it is taller than the box, with a gap that the mesh takes for vacuum. Pairs then have no images along
/// z, and no atom is wrapped along z.
struct Cell {
    std::array<Float4, shiftCount + 1> shifts;
    Box box;
    float height; // of the box itself

    MD_HD void set(const DMat3& vectors, double stretch = 1) {
        box = Box::from({vectors.x, vectors.y, stretch * vectors.z});
        height = static_cast<float>(vectors.z.z);
        Mat3 rows = box.vectors;
        if (stretch != 1) rows.z.z = farAway / 2;
        for (int k = 0; k < shiftCount; ++k)
            shifts[k] = pack(IVec3{k % 5 - 2, k / 5 % 3 - 1, k / 15 - 1}.as<float>() * rows, 0);
        shifts[farShift] = {-farAway, -farAway, -farAway, 0};
    }

    MD_HD bool hasWalls() const { return height < box.vectors.z.z; }
    /// Returns the box without the gap.
    MD_HD Mat3 bounds() const { return {box.vectors.x, box.vectors.y, {box.vectors.z.x, box.vectors.z.y, height}}; }

    MD_HD Vec3 wrap(Vec3 x) const {
        const Vec3 wrapped = box.wrap(x);
        return {wrapped.x, wrapped.y, hasWalls() ? x.z : wrapped.z};
    }
};

} // namespace mdmini
