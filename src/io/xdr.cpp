#include "io/xdr.h"

#include <limits>

#include "base/error.h"

namespace mdmini {

void XdrReader::fail(std::string_view problem) const {
    throw Error("{} is truncated or damaged: {}. Copy it again, or make it anew.", fileName_, problem);
}

std::string_view XdrReader::take(std::size_t size) {
    if (size > rest_.size()) fail("it ends too early");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
}

std::string_view XdrReader::opaque() {
    const std::string_view bytes = take(count());
    take((4 - bytes.size() % 4) % 4);
    return bytes;
}

std::string XdrReader::text() {
    if (packed) return std::string(take(get<std::uint64_t>()));
    integer(); // the length again, with a terminator that is not stored
    return std::string(opaque());
}

int XdrReader::checkedCount(std::int64_t items, std::size_t bytesEach) const {
    if (items < 0 || items > std::numeric_limits<int>::max() ||
        static_cast<std::size_t>(items) > rest_.size() / bytesEach)
        fail(fmt::format("it announces {} items where only {} bytes remain", items, rest_.size()));
    return static_cast<int>(items);
}

int XdrReader::checkedIndex(std::int64_t value, std::size_t size, std::string_view what) const {
    if (value < 0 || static_cast<std::size_t>(value) >= size)
        fail(fmt::format("it refers to {} {} of {}", what, value, size));
    return static_cast<int>(value);
}

std::vector<int> XdrReader::integers(std::int64_t items) {
    std::vector<int> values(checkedCount(items, 4));
    for (int& value : values) value = integer();
    return values;
}

std::vector<double> XdrReader::reals(std::int64_t items) {
    std::vector<double> values(checkedCount(items, realSize()));
    for (double& value : values) value = real();
    return values;
}

std::vector<Vec3> XdrReader::vectors(std::int64_t items) {
    std::vector<Vec3> values(checkedCount(items, 3 * realSize()));
    for (Vec3& value : values) value = vector().as<float>();
    return values;
}

void XdrReader::skip(std::string_view layout, std::int64_t times) {
    std::size_t size = 0;
    for (const char field : layout) {
        if (field == 'b') size += packed ? 1 : 4;
        else if (field == 'r') size += realSize();
        else size += field == 'i' ? 4 : 8;
    }
    take(size * checkedCount(times, size));
}

} // namespace mdmini
