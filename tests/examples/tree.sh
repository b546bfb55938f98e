source "$(dirname "$0")/common.sh"

# Two pairs of sisters. Each edge redraws a fifth of the sites.
awk 'function draw() { seed = seed * 16807 % 2147483647; return seed / 2147483647 }
     function copy(x) { return draw() < 0.2 ? substr("ACGT", int(4 * draw()) + 1, 1) : x }
     BEGIN { seed = 1; for (i = 0; i < 900; ++i) { u = substr("ACGT", i % 4 + 1, 1); v = copy(u); a = a copy(u); b = b copy(v); c = c copy(u); d = d copy(v) }
             print ">cat\n" a "\n>owl (barn)\n" tolower(b) "\n>dog\n" c "\n>hen\n" d }' >four.fasta
run four.fasta -o result
grep -q converged out
grep -Eq "^\(cat:[.0-9]+,dog:[.0-9]+,\('owl \(barn\)':[.0-9]+,hen:[.0-9]+\):0\.1[0-9]*\);$" result/tree.nwk

head -c 2000 four.fasta >cut.fasta
refuses 'cut.fasta: "dog" has' cut.fasta
refuses 'is not FASTA' result/tree.nwk
