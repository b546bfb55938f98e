// <windows.h> makes macros of these ordinary words. Each public header hides them, and ends by restoring them. It is
// meant to be included again and again.
#pragma push_macro("min")
#pragma push_macro("max")
#pragma push_macro("near")
#pragma push_macro("far")
#pragma push_macro("small")
#undef min
#undef max
#undef near
#undef far
#undef small
