"""Every name imported here is public: ``from lib import ...`` offers it."""

from lib import bf
from lib.checks import AccuracyError
from lib.distances import (
    affinity,
    bhattacharyya,
    chernoff,
    hellinger,
    kl,
    least_n,
    log_affinity,
    log_bhattacharyya,
    maximal_coupling,
    overlap,
    tv,
    tv_set,
)
from lib.laws import Law, as_law, mixture, point, restrict
from lib.models import (
    IID,
    ExponentialRate,
    NormalEffect,
    NormalMean,
    PoissonRate,
    Proportion,
    UniformBound,
)
from lib.models.linear.model import Linear
from lib.models.linear.priors import GPrior, NormalGammaPrior, NormalPrior
from lib.regions import Region, stat, theta
from lib.selection import (
    AllSubsets,
    Comparison,
    EstimatedBayesFactor,
    Evidence,
    ImportanceSample,
    Laplace,
    LeaveOneOut,
    Stacking,
    Subset,
    SubsetSearch,
    aic,
    all_subsets,
    bic,
    bridge_sampling,
    compare,
    evidence,
    importance_sampling,
    laplace,
    leave_one_out,
    log_marginal,
    savage_dickey,
    search_subsets,
    stacking,
)
from lib.testing.bayes_factor import BayesFactor
from lib.testing.effects import Effect, Effects
from lib.testing.estimate import Estimate
from lib.testing.exact import Test
from lib.testing.loss import Loss
from lib.testing.posterior import Posterior
from lib.testing.problem import Problem
from lib.testing.sequential import (
    BayesSequentialTest,
    ConfidenceSequence,
    LikelihoodRatioTest,
    SequentialRun,
    SequentialTest,
    bayes_sequential_test,
    confidence_sequence,
    e_test,
    sprt,
)
from lib.testing.simulated import SimulatedTest
