"""Replications of five learning-theory talks, and their algorithms.

These are the public names. Each loads on first use.
"""

lazy from ratecheck.authoring.cells import Arrays as Arrays
lazy from ratecheck.authoring.cells import Cell as Cell
lazy from ratecheck.authoring.cells import Run as Run
lazy from ratecheck.authoring.cells import Seeds as Seeds
lazy from ratecheck.authoring.cells import stack as stack
lazy from ratecheck.authoring.checkpoints import log_steps as log_steps
lazy from ratecheck.authoring.checkpoints import log_times as log_times
lazy from ratecheck.authoring.setting_types import Count as Count
lazy from ratecheck.authoring.setting_types import Natural as Natural
lazy from ratecheck.authoring.setting_types import NonNegative as NonNegative
lazy from ratecheck.authoring.setting_types import Positive as Positive
lazy from ratecheck.authoring.setting_types import Share as Share
lazy from ratecheck.authoring.steps import claim as claim
lazy from ratecheck.authoring.steps import dataset as dataset
lazy from ratecheck.authoring.steps import experiment as experiment
lazy from ratecheck.authoring.steps import figure as figure
lazy from ratecheck.authoring.steps import metric as metric
lazy from ratecheck.authoring.tables import Table as Table
lazy from ratecheck.authoring.tables import columns as columns
lazy from ratecheck.authoring.tables import curve_slope as curve_slope
lazy from ratecheck.authoring.tables import estimate as estimate
lazy from ratecheck.authoring.tables import estimates as estimates
lazy from ratecheck.authoring.tables import latest as latest
lazy from ratecheck.authoring.tables import rate as rate
lazy from ratecheck.authoring.tables import rows as rows
lazy from ratecheck.authoring.tables import tidy as tidy
lazy from ratecheck.base.jit import inlined as inlined
lazy from ratecheck.base.jit import kernel as kernel
lazy from ratecheck.base.streams import stream as stream
lazy from ratecheck.estimators.adaboost import LinearAdaBoostClassifier as LinearAdaBoostClassifier
lazy from ratecheck.estimators.averaged_sgd import AveragedSGDRegressor as AveragedSGDRegressor
lazy from ratecheck.estimators.basis_pursuit import BasisPursuit as BasisPursuit
lazy from ratecheck.estimators.extremum_seeker import ExtremumSeeker as ExtremumSeeker
lazy from ratecheck.estimators.incremental import IncrementalClassifier as IncrementalClassifier
lazy from ratecheck.estimators.incremental import IncrementalRegressor as IncrementalRegressor
lazy from ratecheck.estimators.margin import MaxMarginClassifier as MaxMarginClassifier
lazy from ratecheck.estimators.margin import PlanVershyninClassifier as PlanVershyninClassifier
lazy from ratecheck.estimators.oja import OjaPCA as OjaPCA
lazy from ratecheck.estimators.qsgd import QSGD as QSGD
lazy from ratecheck.estimators.qsgd import minimize_qsgd as minimize_qsgd
lazy from ratecheck.estimators.soft_threshold import (
    SoftThresholdClassifier as SoftThresholdClassifier,
)
lazy from ratecheck.pipeline.notebook import load as load
lazy from ratecheck.problems.one_bit import make_one_bit as make_one_bit
lazy from ratecheck.problems.source_condition import make_source_problem as make_source_problem
lazy from ratecheck.problems.teacher_cnn import TeacherCNN as TeacherCNN
lazy from ratecheck.solvers.l1 import Inseparable as Inseparable
lazy from ratecheck.solvers.l1 import NotConverged as NotConverged
lazy from ratecheck.solvers.multipass.epochs import epoch_path as epoch_path
lazy from ratecheck.solvers.multipass.lepskii import lepskii as lepskii
lazy from ratecheck.solvers.multipass.one_pass import one_pass_sgd as one_pass_sgd
lazy from ratecheck.solvers.nonconvex.perturbed import perturbed_descent as perturbed_descent
lazy from ratecheck.solvers.nonconvex.perturbed import smooth as smooth
lazy from ratecheck.solvers.qsa.differences import kiefer_wolfowitz as kiefer_wolfowitz
lazy from ratecheck.solvers.qsa.differences import spsa as spsa
lazy from ratecheck.solvers.qsa.newton import newton_flow as newton_flow
lazy from ratecheck.solvers.qsa.probes import probes as probes
lazy from ratecheck.solvers.qsa.roots import qsa_solve as qsa_solve
lazy from ratecheck.solvers.qsa.zap import zap as zap
lazy from ratecheck.stats.intervals import Estimate as Estimate
lazy from ratecheck.stats.intervals import batch_means_interval as batch_means_interval
lazy from ratecheck.stats.intervals import bootstrap as bootstrap
lazy from ratecheck.stats.intervals import exact as exact
lazy from ratecheck.stats.intervals import mean as mean
lazy from ratecheck.stats.intervals import proportion as proportion
lazy from ratecheck.stats.intervals import ratio as ratio
lazy from ratecheck.stats.rates import Rate as Rate
lazy from ratecheck.stats.rates import fit_rate as fit_rate
lazy from ratecheck.stats.stable import stable_scale as stable_scale
lazy from ratecheck.stats.verdict import Check as Check
lazy from ratecheck.stats.verdict import Control as Control
lazy from ratecheck.stats.verdict import Evidence as Evidence
lazy from ratecheck.stats.verdict import Findings as Findings
lazy from ratecheck.stats.verdict import PositiveControl as PositiveControl
lazy from ratecheck.stats.verdict import Region as Region
lazy from ratecheck.stats.verdict import at_least as at_least
lazy from ratecheck.stats.verdict import at_most as at_most
lazy from ratecheck.stats.verdict import verdict as verdict
lazy from ratecheck.stats.verdict import within as within
lazy from ratecheck.stats.verdict import worst as worst
lazy from ratecheck.theory.cones import p_definiteness as p_definiteness
lazy from ratecheck.theory.cones import signed_power as signed_power
lazy from ratecheck.theory.interpolation import predict_basis_pursuit as predict_basis_pursuit
lazy from ratecheck.theory.interpolation import predict_max_margin as predict_max_margin
lazy from ratecheck.theory.interpolation import predict_noise_fit as predict_noise_fit
lazy from ratecheck.theory.landscape import riemannian_hessian as riemannian_hessian
lazy from ratecheck.theory.linear_sgd import linear_sgd_law as linear_sgd_law
lazy from ratecheck.theory.multipass import predicted_error as predicted_error
lazy from ratecheck.theory.qsa import sa_covariance as sa_covariance
lazy from ratecheck.theory.qsa import ybar as ybar
lazy from ratecheck.theory.stationary import stationary_law_1d as stationary_law_1d
lazy from ratecheck.theory.streaming_pca import escape_time_law as escape_time_law
lazy from ratecheck.theory.streaming_pca import max_delay as max_delay
lazy from ratecheck.theory.streaming_pca import plan_step as plan_step
lazy from ratecheck.theory.streaming_pca import stationary_error as stationary_error

__all__ = [name for name in dir() if not name.startswith("_")]
