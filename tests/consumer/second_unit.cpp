#include <latent/core.hpp>
#include <latent/io.hpp>
#include <latent/linalg.hpp>
#include <latent/metrics.hpp>
#include <latent/nmf.hpp>
#include <latent/synthetic.hpp>
#include <latent/tensor.hpp>
#include <latent/topics.hpp>
