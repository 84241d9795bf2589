"""How far apart two laws are, and so how well any test can tell them apart."""

from lib.distances.divergences import bhattacharyya, chernoff, hellinger, kl, log_bhattacharyya
from lib.distances.risk import Overlap, least_n, overlap
from lib.distances.total_variation import affinity, log_affinity, maximal_coupling, tv, tv_set
