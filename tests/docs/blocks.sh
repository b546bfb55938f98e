# Compiles every C++ block of the README and the docs, each in a scope of its own: blocks.sh COMPILER [FLAG...]
set -euo pipefail
cd "$(dirname "$0")/../.."
awk 'BEGIN { print "#include \"tests/docs/context.hpp\"" }
     /^```cpp/ { inside = 1; text = ""; start = FNR + 1; next }
     inside && /^```/ {
       inside = 0
       is_whole = text ~ /int main\(|^struct /
       print text ~ /MPI_/ ? "#ifdef MPI_VERSION" : "#if 1"
       printf "%s block_%d%s {\n#line %d \"%s\"\n%s}\n#endif\n", is_whole ? "namespace" : "void", NR, is_whole ? "" : "()", start, FILENAME, text
     }
     inside { text = text (/^#include/ ? "" : $0) "\n" }' README.md docs/*.md |
  "$@" -std=c++20 -fsyntax-only -w -I. -Iinclude -x c++ -
