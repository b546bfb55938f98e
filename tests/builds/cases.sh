# Builds that must work, or fail and name the cause: cases.sh COMPILER [FLAG...]
set -euo pipefail
cd "$(dirname "$0")"
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
compiler=("$@" -std=c++20 -I../../include)
compile() { "${compiler[@]}" "$@"; }

# refused WORDS ARGUMENT...
refused() {
  if compile "${@:2}" 2>"$folder/errors"; then echo "This built, but must not: ${*:2}" && exit 1; fi
  grep -q -e "$1" "$folder/errors" || { cat "$folder/errors" && exit 1; }
}

for flag in -ffast-math -Ofast -ffinite-math-only; do refused "without .*$flag" "$flag" -E makes_matrix.cpp -o /dev/null; done

if [[ $(compile -dumpmachine) == x86_64*linux* ]]; then
  compile -c frees_matrix.cpp -o "$folder/plain.o"
  compile makes_matrix.cpp "$folder/plain.o" -o "$folder/same" && "$folder/same"
  refused latent_needs_the_same_march -mavx2 makes_matrix.cpp "$folder/plain.o" -o "$folder/mixed"
  # A linker lets this one through, so the program must stop as it starts.
  compile -mavx2 -fPIC -shared makes_matrix.cpp -o "$folder/libwide.so"
  if compile "$folder"/{plain.o,libwide.so} -o "$folder/shared" 2>"$folder/errors" && "$folder/shared" 2>"$folder/errors"; then
    echo 'This ran with mixed flags, but must not.' && exit 1
  fi
  grep -q 'latent.needs.the.same..\?march' "$folder/errors"
  (($(LATENT_INSTRUCTION_SET=sse9 "$folder/same" 2>&1 | grep -c 'must be baseline, avx2 or avx512') == 1))
  [[ $(LATENT_INSTRUCTION_SET=baseline "$folder/same") == baseline ]]
fi
