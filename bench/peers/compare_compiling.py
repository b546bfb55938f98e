"""Compiles each module's main call in a file of its own, beside a file with one product of Eigen's."""

from collections.abc import Iterator
from functools import partial
from statistics import median_low

from records import Bench, Cost, Problem, Trial, output_of
from report import ROOT, command_line, compiler_version, report

DENSE, SPARSE = "Matrix<double>", "SparseMatrix<double>"
# For each module: the type of x, and the call.
CALLS = {
    "topics": (SPARSE, "fit_topics(x, 5)"),
    "nmf": (DENSE, "separable_nmf(x, 5)"),
    "tensor": ("Tensor<double>", "fit_cp(x, 5)"),
    "moments": (DENSE, "fit_gaussian_mixture(x, 5)"),
    "dictionary": (DENSE, "fit_dictionary(x, 5, 2)"),
    "noisy_or": ("std::pair<NoisyOr<double>, Evidence>", "gibbs_posterior(x.first, x.second)"),
    "robust": (DENSE, "robust_mean(x, 0.1)"),
    "sos": (DENSE, "sos_fourth_moment(x)"),
    "completion": (SPARSE, "complete_matrix(x, 3)"),
    "communities": (SPARSE, "fit_communities(x, 3)"),
    "embeddings": (SPARSE, "fit_word_vectors(x, 5)"),
    "probability": (SPARSE, "fit_probability_matrix(x, 2)"),
    "superresolution": ("Vector<double>", "fit_sinusoids(x, 5)"),
    "trees": (DENSE, "fit_latent_tree(x)"),
    "layered": (SPARSE, "fit_layered_net(x, 2)"),
    "local_lemma": ("Cnf", "find_assignment(x)"),
}
EIGEN = "#include <Eigen/Core>\nEigen::MatrixXd f(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) { return a * b; }"


def source(module: str) -> str:
    argument, call = CALLS[module]
    return f"#include <latent/{module}.hpp>\nusing namespace latent;\nauto f(const {argument}& x) {{ return {call}; }}"


def compile_files(modules: list[str], bench: Bench) -> Iterator[Trial]:
    eigen = output_of("pkg-config", "--cflags", "eigen3").split()

    def cost_of(text: str, *flags: str) -> Cost:
        (bench.folder / "file.cpp").write_text(text + "\n")
        return bench.child("g++", "-std=c++20", "-O2", "-c", *flags, f"-I{ROOT}/include", *eigen, "file.cpp")[0]

    # Every ratio rests on the short first file, so it is compiled beside each of the others.
    pairs = [(cost_of(EIGEN), cost_of(source(name)), cost_of(source(name), "-DLATENT_COMPILED")) for name in modules]
    yield Trial("one `Eigen::MatrixXd` product", median_low(base for base, _, _ in pairs))
    for name, (_, cost, linked) in zip(modules, pairs, strict=True):
        yield Trial(f"{name}: `{CALLS[name][1]}`", cost)
        yield Trial(f"{name}, with `latent::compiled`", linked)


if __name__ == "__main__":
    parser = command_line(__doc__)
    parser.add_argument("--modules", nargs="+", choices=list(CALLS), default=list(CALLS))
    options = parser.parse_args()
    programs = [compiler_version("g++"), f"Eigen {output_of('pkg-config', '--modversion', 'eigen3')}"]
    report("compiling", options, [Problem("compiling", [], partial(compile_files, options.modules))], programs)
