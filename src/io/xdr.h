// Reads and writes XDR, the binary encoding of GROMACS files, and reads the unpadded variant of newer .tpr bodies.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/vec.h"

namespace mdmini {

static_assert(std::endian::native == std::endian::little);

/// A buffer that values are appended to in XDR: big-endian, and in multiples of four bytes.
class XdrWriter {
public:
    template <class T>
    requires std::is_arithmetic_v<T>
    void put(T value) {
        static_assert(sizeof(T) % 4 == 0);
        const auto raw = std::bit_cast<std::array<char, sizeof(T)>>(value);
        bytes_.append(raw.rbegin(), raw.rend());
    }
    void put(Vec3 v) { put(v.x, v.y, v.z); }
    void put(const Mat3& m) { put(m.x, m.y, m.z); }
    void put(const std::vector<Vec3>& vectors) {
        for (const Vec3& v : vectors) put(v);
    }
    /// Writes the length, the bytes, and zeros up to a multiple of four.
    void put(std::string_view text) {
        put(static_cast<std::int32_t>(text.size()));
        bytes_.append(text).append((4 - text.size() % 4) % 4, '\0');
    }
    template <class... T>
    requires(sizeof...(T) > 1) void put(const T&... values) { (put(values), ...); }

    std::string take() { return std::move(bytes_); }

private:
    std::string bytes_;
};

/// A cursor over encoded bytes. It never reads or allocates beyond what the file holds, and throws an Error instead.
class XdrReader {
public:
    XdrReader(std::string_view bytes, std::string fileName) : rest_(bytes), fileName_(std::move(fileName)) {}

    bool doublePrecision = false; // of a `real`
    bool packed = false;          // no padding, and small types in their own width
    bool littleEndian = false;

    template <class T> T get() {
        std::array<char, sizeof(T)> raw{};
        take(raw.size()).copy(raw.data(), raw.size());
        if (!littleEndian) std::ranges::reverse(raw);
        return std::bit_cast<T>(raw);
    }
    int integer() { return get<std::int32_t>(); }
    int byte() { return packed ? get<std::uint8_t>() : integer(); }
    int shortInteger() { return packed ? get<std::uint16_t>() : integer(); }
    bool boolean() { return byte() != 0; }
    double real() { return doublePrecision ? get<double>() : get<float>(); }
    DVec3 vector() { return {real(), real(), real()}; }
    DMat3 matrix() { return {vector(), vector(), vector()}; }
    std::string text();
    /// Reads a length and that many bytes, and passes over their padding to a multiple of four.
    std::string_view opaque();

    /// Reads the number of items that follow. Throws unless at least a byte remains for each.
    int count() { return checkedCount(integer()); }
    int checkedCount(std::int64_t items, std::size_t bytesEach = 1) const;
    /// Reads an index, and throws unless it lies in [0, size).
    int index(std::size_t size, std::string_view what) { return checkedIndex(integer(), size, what); }
    int checkedIndex(std::int64_t value, std::size_t size, std::string_view what) const;

    std::vector<int> integers(std::int64_t items);
    std::vector<double> reals(std::int64_t items);
    std::vector<Vec3> vectors(std::int64_t items);

    /// Passes over fields: b is a boolean, i an integer, l a 64-bit integer, r a real, d a double.
    void skip(std::string_view layout, std::int64_t times = 1);

    std::string_view take(std::size_t size);
    std::string_view rest() const { return rest_; }
    /// Carries on in other bytes.
    void continueIn(std::string_view bytes) { rest_ = bytes; }
    const std::string& fileName() const { return fileName_; }

    /// Throws an Error that calls the file damaged, and says what is wrong with it.
    [[noreturn]] void fail(std::string_view problem) const;

private:
    std::size_t realSize() const { return doublePrecision ? 8 : 4; }

    std::string_view rest_;
    std::string fileName_;
};

} // namespace mdmini
