// Every header, after the macros of <windows.h>, which must still stand afterwards.
#ifdef _WIN32
#include <windows.h>
#else
#include <cstddef>  // libstdc++'s first header would undefine min and max
#define near
#define far
#define small char
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#endif

#include "../consumer/second_unit.cpp"

#if !defined(near) || !defined(far) || (!defined(_WIN32) && !(defined(min) && defined(max)))
#error "a macro was not restored"
#endif
