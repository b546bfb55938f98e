#pragma once

#include <latent/local_lemma/check_local_lemma.hpp>
#include <latent/local_lemma/resample.hpp>
