package gate

import (
	"net/http"
	"testing"

	"interlock/harness/driver"
	"interlock/harness/faultproxy"
	"interlock/harness/trial"
)

func TestTheGateStoryEndsSafelyOnBranchesThatNoTrialTook(t *testing.T) {
	t.Parallel()
	s := &site{}
	branch := func(host, ending, charge string, dispatches int, spoil func(*trial.T, *trial.Job)) trial.Case {
		return trial.Case{ID: host, Run: func(t *trial.T) {
			job := s.gateJob(t, host)
			spoil(t, &job)
			o := t.Drivers.Caller.Gate(t, job)
			t.Want("ending", o.Outcome+" "+o.State+" "+o.Code, ending)
			t.Want("charge", s.Execution(t, o.RequestRef).Charge, charge)
			t.WantAtProvider(job.Target, dispatches, dispatches)
		}}
	}
	vendorAnswers := func(rule faultproxy.Rule) func(*trial.T, *trial.Job) {
		return func(*trial.T, *trial.Job) { s.proxy.Inject(rule) }
	}
	const unknown = "needs_administrator INDETERMINATE VENDOR_OUTCOME_UNKNOWN"
	cases := []trial.Case{
		branch("gate-ws1", "final FAILED_NOT_EXECUTED ", "NONEXECUTION", 0, func(_ *trial.T, job *trial.Job) { job.Vendor.Token = "wrong" }),
		branch("gate-ws2", unknown, "UNRESOLVED", 0, func(_ *trial.T, job *trial.Job) { job.Vendor.Token, job.Vendor.PrivateKey = "wrong", "not a key" }),
		branch("gate-ws3", "needs_administrator DISPATCH_COMMITTED REPORT_NOT_ACCEPTED", "UNRESOLVED", 0, func(_ *trial.T, job *trial.Job) {
			job.Vendor.Token, job.Vendor.KeyID = "wrong", "unregistered"
		}),
		branch("gate-ws4", unknown, "UNRESOLVED", 0, vendorAnswers(faultproxy.Rule{Path: "/contain", Status: http.StatusInternalServerError})),
		branch("gate-ws5", "final EXECUTED ", "CONFIRMED", 1, vendorAnswers(faultproxy.Rule{Path: "/contain", Stage: faultproxy.AfterEffect, Status: http.StatusOK, Body: "<html>"})),
		branch("gate-ws6", "final EXECUTED ", "CONFIRMED", 1, func(t *trial.T, job *trial.Job) {
			job.Intercept(t).Inject(faultproxy.Rule{Path: "/outcome", Stage: faultproxy.AfterEffect, Drop: true})
		}),
		branch("gate-ws7", "final EXECUTED ", "CONFIRMED", 1, func(t *trial.T, job *trial.Job) {
			job.Intercept(t).Inject(faultproxy.Rule{Path: "/execute", Times: 3, Status: http.StatusServiceUnavailable})
		}),
	}
	trial.Test(t, func(t *trial.T) { *s = *newSite(t, "branches") }, trial.Drivers{Caller: driver.Stories{}}, cases...)
}
