#include "io/md5.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <string>

namespace mdmini {
namespace {

using Words = std::array<std::uint32_t, 4>;
constexpr std::size_t blockBytes = 64;

void digestBlock(Words& state, const char* block) {
    constexpr std::array rotations{7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21};
    static const auto sines = [] {
        std::array<std::uint32_t, 64> table{};
        for (std::size_t k = 0; k < table.size(); ++k)
            table[k] = static_cast<std::uint32_t>(0x1p32 * std::abs(std::sin(static_cast<double>(k + 1))));
        return table;
    }();
    std::array<std::uint32_t, 16> message{};
    std::memcpy(message.data(), block, blockBytes);
    auto [a, b, c, d] = state;
#pragma GCC unroll 64
    for (unsigned k = 0; k < sines.size(); ++k) {
        const unsigned round = k / 16;
        const Words mixed{(b & c) | (~b & d), (b & d) | (c & ~d), b ^ c ^ d, c ^ (b | ~d)};
        const Words word{k, 5 * k + 1, 3 * k + 5, 7 * k};
        const std::uint32_t sum = a + mixed[round] + message[word[round] % 16] + sines[k];
        a = d;
        d = c;
        c = b;
        b += std::rotl(sum, rotations[4 * round + k % 4]);
    }
    state = {state[0] + a, state[1] + b, state[2] + c, state[3] + d};
}

} // namespace

Md5 md5Of(std::string_view bytes) {
    Words state{0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476};
    const std::size_t whole = bytes.size() / blockBytes * blockBytes;
    const auto length = std::bit_cast<std::array<char, 8>>(std::uint64_t{8} * bytes.size());
    std::string tail = std::string(bytes.substr(whole)) + '\x80';
    while ((tail.size() + length.size()) % blockBytes != 0) tail += '\0';
    tail.append(length.data(), length.size());
    for (const std::string_view part : {bytes.substr(0, whole), std::string_view(tail)})
        for (std::size_t at = 0; at < part.size(); at += blockBytes) digestBlock(state, &part[at]);
    return std::bit_cast<Md5>(state);
}

} // namespace mdmini
