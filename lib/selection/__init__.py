"""Choosing among models: marginal likelihoods, model probabilities and variable selection."""

from lib.selection.adaptive import evidence
from lib.selection.approximations import Laplace, aic, bic, laplace
from lib.selection.bridge import bridge_sampling
from lib.selection.comparison import Comparison, compare, log_marginal
from lib.selection.density_ratio import savage_dickey
from lib.selection.estimates import EstimatedBayesFactor, Evidence
from lib.selection.importance import ImportanceSample, importance_sampling
from lib.selection.prediction import LeaveOneOut, Stacking, leave_one_out, stacking
from lib.selection.search import SubsetSearch, search_subsets
from lib.selection.subsets import AllSubsets, Subset, all_subsets
