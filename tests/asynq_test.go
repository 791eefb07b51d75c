package tests

import (
	"context"
	"errors"
	"net"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/hibiken/asynq"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

// crashAndReturn kills a server, and starts it again where its clients will look for it.
func crashAndReturn(t *testing.T, server *harness.Process, dir string) *harness.Process {
	t.Helper()
	_, port, err := net.SplitHostPort(server.Address)
	require.NoError(t, err)
	server.Kill()
	return harness.Redpoll.Start(t, dir, harness.Settings{"port": port})
}

// A mailer is an asynq worker. A job's payload says how often it fails before it succeeds.
type mailer struct {
	mu    sync.Mutex
	tries map[string][]time.Time
}

func (m *mailer) ProcessTask(ctx context.Context, task *asynq.Task) error {
	id, _ := asynq.GetTaskID(ctx)
	m.mu.Lock()
	m.tries[id] = append(m.tries[id], time.Now())
	m.mu.Unlock()
	if retried, _ := asynq.GetRetryCount(ctx); strconv.Itoa(retried) != string(task.Payload()) {
		return errors.New("mailbox full")
	}
	_, err := task.ResultWriter().Write([]byte("sent " + id))
	return err
}

func (m *mailer) triesOf(id string) []time.Time {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.tries[id]
}

func TestAsynqRunsJobsAcrossACrash(t *testing.T) {
	t.Parallel()
	const queue, backlog, interval = "default", 50, 10 * time.Millisecond
	dir := t.TempDir()
	server := harness.Redpoll.Start(t, dir, nil)
	connection := asynq.RedisClientOpt{Addr: server.Address}
	client, inspector := asynq.NewClient(connection), asynq.NewInspector(connection)
	defer func() { assert.NoError(t, errors.Join(client.Close(), inspector.Close())) }()

	m := &mailer{tries: map[string][]time.Time{}}
	worker := asynq.NewServer(connection, asynq.Config{
		Concurrency: 4, TaskCheckInterval: interval, DelayedTaskCheckInterval: interval, LogLevel: asynq.FatalLevel,
		RetryDelayFunc: func(int, error, *asynq.Task) time.Duration { return interval },
	})
	require.NoError(t, worker.Start(m))
	defer worker.Shutdown()

	enqueue := func(id string, failures int, options ...asynq.Option) error {
		task := asynq.NewTask("mail", []byte(strconv.Itoa(failures)), asynq.TaskID(id), asynq.MaxRetry(2), asynq.Retention(time.Hour))
		_, err := client.Enqueue(task, options...)
		return err
	}
	await := func(id string, state asynq.TaskState, tries int) (info *asynq.TaskInfo) {
		harness.WaitFor(t, id+" to be "+state.String(), func() bool {
			var err error
			info, err = inspector.GetTaskInfo(queue, id)
			require.NoError(t, err)
			return info.State == state
		})
		require.Len(t, m.triesOf(id), tries, id)
		return info
	}

	require.NoError(t, enqueue("flaky", 2))
	require.NoError(t, enqueue("hopeless", 9))
	require.NoError(t, enqueue("tomorrow", 0, asynq.ProcessIn(24*time.Hour), asynq.Unique(time.Hour)))
	assert.Equal(t, "sent flaky", string(await("flaky", asynq.TaskStateCompleted, 3).Result))
	assert.Equal(t, "mailbox full", await("hopeless", asynq.TaskStateArchived, 3).LastErr)

	// A job that is running at the crash would wait half a minute for its lease to end.
	require.NoError(t, inspector.PauseQueue(queue))
	for i := range backlog {
		require.NoError(t, enqueue(strconv.Itoa(i), i%2))
	}
	due := time.Now().Truncate(time.Second).Add(2 * time.Second)
	require.NoError(t, enqueue("delayed", 0, asynq.ProcessAt(due)))

	crashAndReturn(t, server, dir)

	require.ErrorIs(t, enqueue("flaky", 0), asynq.ErrTaskIDConflict)
	require.ErrorIs(t, enqueue("twin", 0, asynq.Unique(time.Hour)), asynq.ErrDuplicateTask)
	require.NoError(t, inspector.UnpauseQueue(queue))
	for i := range backlog {
		await(strconv.Itoa(i), asynq.TaskStateCompleted, 1+i%2)
	}
	await("delayed", asynq.TaskStateCompleted, 1)
	assert.False(t, m.triesOf("delayed")[0].Before(due), "the delayed job ran early")
	await("tomorrow", asynq.TaskStateScheduled, 0)

	info, err := inspector.GetQueueInfo(queue)
	require.NoError(t, err)
	assert.Equal(t, backlog+2, info.Completed)
	assert.Equal(t, 2+3+backlog/2, info.FailedTotal)
	assert.Positive(t, info.MemoryUsage)
}
