package program

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// turn is short beside the spells in which a shared machine is slow, and long beside the time to refill the caches.
const turn = 200 * time.Millisecond

// InTurns keeps the program alive on two VMs, and lets them work in alternate turns, each for about so long in all. It gives
// the first's time for a round over the second's: the median of the pairs of turns in the last third.
//
// The program reads the milliseconds of a turn from each line of its input, and answers "round: " and the time of one.
func (p Program) InTurns(each time.Duration, first, second []string) (ratio float64, err error) {
	var players [2]*player
	for i, vm := range [...][]string{first, second} {
		if players[i], err = p.start(vm); err != nil {
			return 0, err
		}
		defer func() { err = errors.Join(err, players[i].end()) }()
	}
	var ratios []float64
	for start := time.Now(); time.Since(start) < 2*each; {
		var times [2]float64
		for i, player := range players {
			if times[i], err = player.play(); err != nil {
				return 0, err
			}
		}
		ratios = append(ratios, times[0]/times[1])
	}
	return Median(slices.Clone(ratios[len(ratios)*2/3:])), nil
}

type player struct {
	turns   io.Writer
	answers *bufio.Scanner
	end     func() error
}

func (p Program) start(vm []string) (*player, error) {
	cmd := p.Command(vm, "turns")
	cmd.Stderr = os.Stderr
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &player{input, bufio.NewScanner(output), func() error { return errors.Join(input.Close(), cmd.Wait()) }}, cmd.Start()
}

func (p *player) play() (float64, error) {
	if _, err := fmt.Fprintln(p.turns, turn.Milliseconds()); err != nil {
		return 0, err
	}
	for p.answers.Scan() {
		if figure, found := strings.CutPrefix(p.answers.Text(), "round: "); found {
			return strconv.ParseFloat(figure, 64)
		}
	}
	return 0, errors.Join(errors.New("the program ended before its turn did"), p.answers.Err())
}
