package jit

// Code that stays hot is compiled again, from a better profile than the interpreter's.
//
//	first ──hot──▶ surveying ──done──▶ informed
//	                   ▲                  │
//	                   └──────────────────┘ it met something new, or is reviewed (review.go)
//
// The polls of the first two stages count down a word of the thread's, and tell the broker each time it runs out. So
// heat costs no write to shared memory, and informed code pays nothing.
//
// Informed code guesses that what its survey never saw will not happen. A wrong guess traps, and is not made again.

import (
	"maps"
	"time"

	"github.com/bromovm/bromo/internal/jit/build"
	"github.com/bromovm/bromo/internal/jit/survey"
	"github.com/bromovm/bromo/internal/os/kernel"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/object"
)

type stage uint8

const (
	first stage = iota
	surveying
	informed
	// settled is like first, for good: a later stage has failed.
	settled
)

const (
	// defaultSampleInterval is the polls from one sample to the next. A prime does not fall into step with a loop.
	defaultSampleInterval = 16001
	samplesPerStage       = 16
	// samplesBeforeLeaving is when a frame that stays in replaced code is moved out of it.
	samplesBeforeLeaving = samplesPerStage + 4
	mostSurveys          = 3
	mostGuessingRounds   = 6
)

// progress is how far a unit has come.
type progress struct {
	stage    stage // of the next compilation
	findings survey.Findings
	surveys  int
	// wrong lists the places whose guesses have failed, and rounds counts the compilations that this has caused.
	wrong  map[survey.Place]bool
	rounds int
	// advancing says that the queued compilation is no sign of trouble, and so does not count towards backing off.
	advancing bool
	reviewed  bool
	// surveyTime is the least that a survey lasts.
	surveyTime time.Duration
}

// brief fills in what a compilation may know and do. It needs b.mu.
func (p *progress) brief(r *build.Request) {
	r.Hot, r.Surveys, r.Findings = p.stage == surveying || p.stage == informed, p.stage == surveying, p.findings
	r.MayGuess, r.Wrong = p.stage == informed && p.rounds < mostGuessingRounds, maps.Clone(p.wrong)
}

// advance needs b.mu. The caller must go on to serve.
func (b *Broker) advance(u *unit, next stage) {
	if !u.queued {
		u.stage, u.advancing = next, true
		b.enqueue(u)
	}
}

// Sampled hears that a thread's countdown has run out in some code, and reaches no safepoint. It returns the next
// countdown, whether the frame should leave for newer code, and whether Serve must follow.
func (b *Broker) Sampled(blob *compiled.Blob) (countdown int32, outdated, needsServing bool) {
	countdown = int32(b.SampleInterval)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.frozen != nil && b.samplesWhileFrozen < samplesPerStage {
		b.samplesWhileFrozen++
		return countdown, false, false
	}
	b.thaw()
	c := b.all[blob]
	u := c.unit
	c.samples++
	switch {
	case c.isRetired():
		return countdown, c.samples >= samplesBeforeLeaving, false
	case c.samples < samplesPerStage || u.queued || u.refused:
		return countdown, false, false
	case c.plan == nil:
		b.advance(u, surveying)
	case kernel.Since(c.installed) < u.surveyTime:
		return countdown, false, false
	default:
		u.findings = c.plan.Read(blob.Counters.Get(), u.findings)
		u.surveys++
		b.advance(u, informed)
	}
	return countdown, false, true
}

// noteWrongGuess needs b.mu. Guesses share a reason if there are very many.
func (c *code) noteWrongGuess(reason compiled.Reason) {
	for i, place := range c.guesses {
		if compiled.Guess(i) == reason {
			if c.unit.wrong == nil {
				c.unit.wrong = map[survey.Place]bool{}
			}
			c.unit.wrong[place], c.guessedWrong = true, true
		}
	}
}

// replaceTrapping queues a unit whose code keeps trapping. What is new to informed code may be a new phase of the
// program, and so is surveyed if that is still allowed. It needs b.mu.
func (b *Broker) replaceTrapping(c *code) {
	switch u := c.unit; {
	case u.stage == informed && u.surveys < mostSurveys:
		b.advance(u, surveying)
	case c.guessedWrong:
		u.rounds++
		b.advance(u, informed)
	default:
		b.enqueue(u)
	}
}

// surveyAgain sends a compilation back to surveying if its findings let it inline more, and it has no findings of that.
func (b *Broker) surveyAgain(u *unit, r *build.Request, result build.Result) bool {
	b.lock()
	defer b.mu.Unlock()
	if u.stage != informed || !result.WantsSurvey || u.surveys >= mostSurveys {
		return false
	}
	u.stage = surveying
	u.brief(r)
	return true
}

func (b *Broker) findingsOf(m *object.Method) survey.Findings {
	b.lock()
	defer b.mu.Unlock()
	if r := b.methods[m]; r != nil {
		return r.whole.findings
	}
	return nil
}

func (b *Broker) stageOf(u *unit) stage {
	b.lock()
	defer b.mu.Unlock()
	return u.stage
}

func (s stage) isSampled() bool { return s < informed }

func (s stage) suffix() string {
	return [...]string{surveying: ", surveying", informed: ", informed", settled: ""}[s]
}
