#include "io/md5.h"

#include "support/expect.h"

namespace mdmini {
namespace {

// The values are those of coreutils' md5sum. The lengths lie on either side of the last that needs no further block.
TEST(Md5, MatchesMd5sum) {
    for (const auto& [length, digest] : {std::pair{0, "d41d8cd98f00b204e9800998ecf8427e"},
                                         {55, "ef1772b6dff9a122358552954ad0df65"},
                                         {56, "3b0c8ac703f828b04c6c197006d17218"},
                                         {64, "014842d480b571495a4a0363793f7367"},
                                         {1000, "cabe45dcc9ae5b66ba86600cca6b8ba8"}})
        EXPECT_EQ(fmt::format("{:02x}", fmt::join(md5Of(std::string(length, 'a')), "")), digest);
}

} // namespace
} // namespace mdmini
