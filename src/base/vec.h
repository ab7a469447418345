// Defines small vectors, matrices and tensors for host and device. Vectors are rows, as in GROMACS.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <type_traits>

#ifdef __CUDACC__
#define MD_HD __host__ __device__ __forceinline__
#else
#define MD_HD inline __attribute__((always_inline))
#endif

// Arrays stay in a GPU's registers only if every loop over them is unrolled.
#ifdef __CUDA_ARCH__
#define MD_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define MD_UNROLL
#else
#define MD_UNROLL _Pragma("GCC unroll 20")
#endif

// MD_TRACE prints from a kernel in a build for the debugger (-G), and does nothing in any other.
#if defined(__CUDA_ARCH__) && defined(__CUDACC_DEBUG__)
#include <cstdio>
#define MD_TRACE(...) printf(__VA_ARGS__)
#else
#define MD_TRACE(...) static_cast<void>(0)
#endif

namespace mdmini {

template <class T> MD_HD constexpr T square(T value) { return value * value; }
template <class T> MD_HD constexpr T cube(T value) { return value * value * value; }
MD_HD constexpr int divideUp(int count, int unit) { return (count + unit - 1) / unit; }
MD_HD constexpr int roundUp(int count, int unit) { return divideUp(count, unit) * unit; }
/// The index must be below twice the size.
MD_HD int wrapOnce(int index, int size) { return index < size ? index : index - size; }

/// Returns 1 / sqrt(value). On the GPU this is one instruction, good to 2 ulp.
MD_HD float inverseSqrt(float value) {
#ifdef __CUDA_ARCH__
    return rsqrtf(value);
#else
    return 1 / std::sqrt(value);
#endif
}

/// Returns 1 / value. On the GPU this is one instruction, good to 2 ulp.
MD_HD float quickInverse(float value) {
#ifdef __CUDA_ARCH__
    return __fdividef(1, value);
#else
    return 1 / value;
#endif
}

// Formulas that also take SIMD packs use these, which device/cpu/pack.h and pack_math.h overload.
using std::atan2, std::cos, std::rint, std::sin, std::sqrt;
MD_HD bool allOf(bool holds) { return holds; }
MD_HD float select(bool first, float a, float b) { return first ? a : b; }
MD_HD float keepIf(bool holds, float value) { return holds ? value : 0; }
MD_HD float exponential(float value) { return std::exp(value); }

/// Returns min(a, b), in one instruction on either processor.
MD_HD float lesser(float a, float b) {
#ifdef __CUDA_ARCH__
    return fminf(a, b);
#else
    return a < b ? a : b;
#endif
}

/// Returns max(value, 0), likewise in one instruction.
MD_HD float positivePart(float value) {
#ifdef __CUDA_ARCH__
    return fmaxf(value, 0);
#else
    return value > 0 ? value : 0;
#endif
}

/// Returns the integer part of `value`, held within [0, count). That holds for NaN and infinity too, so that an
/// exploded system cannot index out of bounds.
MD_HD int clampedIndex(float value, int count) {
    return static_cast<int>(std::min(value > 0 ? value : 0, static_cast<float>(count - 1)));
}

/// Returns `value`, but hides from a GPU's compiler how it was made. It would otherwise merge the steps that make an
/// index with those that make an address, which takes four instructions for each array in place of one.
MD_HD int plainIndex(int value) {
#ifdef __CUDA_ARCH__
    asm("" : "+r"(value));
#endif
    return value;
}

/// The indices from `begin` up to, but not including, `end`.
struct Span {
    int begin, end;
    MD_HD int size() const { return end - begin; }
    MD_HD bool contains(int index) const {
        return static_cast<unsigned>(index - begin) < static_cast<unsigned>(size());
    }
};

/// Cuts the indices below `count` into `parts` nearly equal runs, and returns run number `part`.
constexpr Span evenShare(long long count, int part, int parts) {
    return {static_cast<int>(count * part / parts), static_cast<int>(count * (part + 1) / parts)};
}

template <class T> struct Vector {
    T x, y, z;

    MD_HD T& operator[](int axis) { return axis == 0 ? x : (axis == 1 ? y : z); }
    MD_HD T operator[](int axis) const { return axis == 0 ? x : (axis == 1 ? y : z); }
    template <class U> MD_HD Vector<U> as() const { return {static_cast<U>(x), static_cast<U>(y), static_cast<U>(z)}; }

    MD_HD friend Vector operator+(Vector a, Vector b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    MD_HD friend Vector operator-(Vector a, Vector b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    MD_HD friend Vector operator-(Vector a) { return {-a.x, -a.y, -a.z}; }
    MD_HD friend Vector operator*(T s, Vector a) { return {s * a.x, s * a.y, s * a.z}; }
    MD_HD friend Vector operator/(Vector a, T s) { return {a.x / s, a.y / s, a.z / s}; }
    MD_HD void operator+=(Vector b) { *this = *this + b; }
    MD_HD void operator-=(Vector b) { *this = *this - b; }
    bool operator==(const Vector&) const = default;
};

using Vec3 = Vector<float>;
using DVec3 = Vector<double>;
using IVec3 = Vector<int>;

template <class T> MD_HD T dot(Vector<T> a, Vector<T> b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
template <class T> MD_HD T norm2(Vector<T> a) { return dot(a, a); }
template <class T> MD_HD T norm(Vector<T> a) { return sqrt(norm2(a)); }
template <class T> MD_HD Vector<T> unit(Vector<T> a) { return a / norm(a); }
template <class T> MD_HD Vector<T> cross(Vector<T> a, Vector<T> b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
template <class T> MD_HD Vector<T> elementwise(Vector<T> a, Vector<T> b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }

MD_HD Vec3 lowerCorner(Vec3 a, Vec3 b) { return {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)}; }
MD_HD Vec3 upperCorner(Vec3 a, Vec3 b) { return {std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)}; }

/// A vector and one more number, aligned for a single 16-byte load.
struct alignas(16) Float4 {
    float x, y, z, w;
    MD_HD Vec3 xyz() const { return {x, y, z}; }
};

MD_HD Float4 pack(Vec3 v, float w) { return {v.x, v.y, v.z, w}; }

/// A 3 x 3 matrix, stored as rows. In a box, `x`, `y` and `z` are the box vectors.
template <class T> struct Matrix {
    Vector<T> x, y, z;

    MD_HD static Matrix diagonal(Vector<T> d) { return {{d.x, 0, 0}, {0, d.y, 0}, {0, 0, d.z}}; }
    MD_HD static Matrix identity() { return diagonal({1, 1, 1}); }
    MD_HD Vector<T>& operator[](int row) { return row == 0 ? x : (row == 1 ? y : z); }
    MD_HD Vector<T> operator[](int row) const { return row == 0 ? x : (row == 1 ? y : z); }
    template <class U> MD_HD Matrix<U> as() const {
        return {x.template as<U>(), y.template as<U>(), z.template as<U>()};
    }

    MD_HD friend Matrix operator+(const Matrix& a, const Matrix& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    MD_HD friend Matrix operator-(const Matrix& a, const Matrix& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    MD_HD friend Matrix operator*(T s, const Matrix& a) { return {s * a.x, s * a.y, s * a.z}; }
    MD_HD friend Vector<T> operator*(Vector<T> v, const Matrix& a) { return v.x * a.x + v.y * a.y + v.z * a.z; }
    MD_HD friend Matrix operator*(const Matrix& a, const Matrix& b) { return {a.x * b, a.y * b, a.z * b}; }
    bool operator==(const Matrix&) const = default;
};

using Mat3 = Matrix<float>;
using DMat3 = Matrix<double>;

template <class T> MD_HD Vector<T> diagonalOf(const Matrix<T>& a) { return {a.x.x, a.y.y, a.z.z}; }
template <class T> MD_HD T trace(const Matrix<T>& a) { return a.x.x + a.y.y + a.z.z; }
template <class T> MD_HD Matrix<T> transpose(const Matrix<T>& a) {
    return {{a.x.x, a.y.x, a.z.x}, {a.x.y, a.y.y, a.z.y}, {a.x.z, a.y.z, a.z.z}};
}
template <class T> MD_HD Matrix<T> elementwise(const Matrix<T>& a, const Matrix<T>& b) {
    return {elementwise(a.x, b.x), elementwise(a.y, b.y), elementwise(a.z, b.z)};
}
template <class T> MD_HD Matrix<T> outer(Vector<T> a, Vector<T> b) { return {a.x * b, a.y * b, a.z * b}; }
template <class T> bool isDiagonal(const Matrix<T>& a) { return a == Matrix<T>::diagonal(diagonalOf(a)); }

/// A symmetric tensor as xx, yy, zz, xy, xz, yz: a virial or a kinetic energy.
using Tensor = std::array<float, 6>;

/// Adds the outer product a (x) b. Only the upper triangle is kept, so the finished sum must be symmetric.
template <class T> MD_HD void addOuter(std::array<T, 6>& sum, Vector<T> a, Vector<T> b) {
    sum[0] += a.x * b.x;
    sum[1] += a.y * b.y;
    sum[2] += a.z * b.z;
    sum[3] += a.x * b.y;
    sum[4] += a.x * b.z;
    sum[5] += a.y * b.z;
}

/// Adds the virial of `force` acting at `position`, -1/2 x (x) F.
template <class T> MD_HD void addVirial(std::array<T, 6>& virial, Vector<T> position, Vector<T> force) {
    addOuter(virial, -0.5F * position, force);
}

/// Returns the full matrix for six consecutive numbers in the order of a Tensor.
template <class T> MD_HD Matrix<T> expandTensor(const T* t) {
    return {{t[0], t[3], t[4]}, {t[3], t[1], t[5]}, {t[4], t[5], t[2]}};
}

} // namespace mdmini
