package standin

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

const maxTop = 10_000

// Machine is what a test chooses of a device.
type Machine struct {
	ID, Name   string
	OSPlatform string // Windows11, if empty
	RiskScore  string // null, if empty
}

// MachineID returns the same 40 hex digits for the same name.
func MachineID(name string) string {
	sum := sha256.Sum256([]byte(name))
	return hex.EncodeToString(sum[:20])
}

// Put adds machines, or replaces those with the same ids.
func (d *Defender) Put(machines ...Machine) {
	d.fleet.Lock()
	defer d.fleet.Unlock()
	for _, m := range machines {
		if i, ok := d.places[m.ID]; ok {
			d.machines[i] = m
		} else {
			d.places[m.ID], d.machines = len(d.machines), append(d.machines, m)
		}
	}
}

// SetScore changes the risk score of a machine that was Put.
func (d *Defender) SetScore(id, score string) {
	d.fleet.Lock()
	defer d.fleet.Unlock()
	i, ok := d.places[id]
	if !ok {
		panic("standin: there is no machine " + id)
	}
	d.machines[i].RiskScore = score
}

type machineBody struct {
	ID                    string   `json:"id"`
	ComputerDNSName       string   `json:"computerDnsName"`
	FirstSeen             string   `json:"firstSeen"`
	LastSeen              string   `json:"lastSeen"`
	OSPlatform            string   `json:"osPlatform"`
	Version               string   `json:"version"`
	OSBuild               int      `json:"osBuild"`
	OSArchitecture        string   `json:"osArchitecture"`
	LastIPAddress         string   `json:"lastIpAddress"`
	LastExternalIPAddress string   `json:"lastExternalIpAddress"`
	HealthStatus          string   `json:"healthStatus"`
	OnboardingStatus      string   `json:"onboardingStatus"`
	RBACGroupID           int      `json:"rbacGroupId"`
	RBACGroupName         string   `json:"rbacGroupName"`
	RiskScore             *string  `json:"riskScore"`
	ExposureLevel         string   `json:"exposureLevel"`
	DeviceValue           string   `json:"deviceValue"`
	AADDeviceID           *string  `json:"aadDeviceId"`
	MachineTags           []string `json:"machineTags"`
}

// page returns up to top machines, and whether more follow. Each was last seen
// most of a day ago, since a full report is about daily and says nothing of the score's age.
func (d *Defender) page(skip, top int) (page []machineBody, more bool) {
	d.fleet.RLock()
	defer d.fleet.RUnlock()
	first, last := defenderTime(time.Now().AddDate(0, -6, 0)), defenderTime(time.Now().Add(-20*time.Hour))
	rest := d.machines[min(skip, len(d.machines)):]
	for _, m := range rest[:min(top, len(rest))] {
		body := machineBody{
			ID: m.ID, ComputerDNSName: m.Name, FirstSeen: first, LastSeen: last, OSPlatform: cmp.Or(m.OSPlatform, "Windows11"),
			Version: "23H2", OSBuild: 22631, OSArchitecture: "64-bit", LastIPAddress: "192.0.2.10", LastExternalIPAddress: "198.51.100.1",
			HealthStatus: "Active", OnboardingStatus: "Onboarded", RBACGroupID: 140, RBACGroupName: "Lab", ExposureLevel: "Low", DeviceValue: "Normal",
		}
		if m.RiskScore != "" {
			body.RiskScore = &m.RiskScore
		}
		page = append(page, body)
	}
	return page, len(rest) > top
}

func (d *Defender) listMachines(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	top, topErr := strconv.Atoi(cmp.Or(query.Get("$top"), strconv.Itoa(maxTop)))
	skip, skipErr := strconv.Atoi(cmp.Or(query.Get("$skip"), "0"))
	if topErr != nil || skipErr != nil || top < 1 || top > maxTop || skip < 0 || query.Has("$filter") {
		defenderError(w, http.StatusBadRequest, "ODataError", "$top must be from 1 to 10000 and $skip 0 or more. The stand-in has no $filter.")
		return
	}
	page, more := d.page(skip, top)
	if len(page) == 0 {
		defenderError(w, http.StatusNotFound, "ResourceNotFound", "There are no recent machines.")
		return
	}
	body := object{"value": page}
	if more && !query.Has("$top") {
		body["@odata.nextLink"] = fmt.Sprintf("http://%s/api/machines?$skip=%d", r.Host, skip+top)
	}
	writeJSON(w, http.StatusOK, body)
}
