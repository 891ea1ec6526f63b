// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "control/session.h"
#include "stream/endpoint.h"
#include "stream/reader.h"

struct reader {
	struct endpoint *endpoint;
	struct mutex lock; /* for threads that share the descriptor */
	unsigned int opening_read;
	unsigned int closing_read;
};

static int permit(void)
{
	struct refusal refusal;

	return at_session_permit(&refusal);
}

static int reader_open(struct inode *inode, struct file *file)
{
	struct reader *reader;
	int error = permit();

	if (error)
		return error;
	reader = kzalloc(sizeof(*reader), GFP_KERNEL);
	if (!reader)
		return -ENOMEM;
	reader->endpoint = at_endpoint_of(iminor(inode));
	mutex_init(&reader->lock);
	error = at_endpoint_open(reader->endpoint);
	if (error) {
		kfree(reader);
		return error;
	}
	file->private_data = reader;
	return stream_open(inode, file);
}

static bool has_read_all(const struct reader *reader)
{
	return reader->closing_read &&
	       reader->closing_read == at_endpoint_stream(reader->endpoint)->closing.count;
}

static int reader_release(struct inode *inode, struct file *file)
{
	struct reader *reader = file->private_data;

	at_endpoint_close(reader->endpoint, has_read_all(reader));
	kfree(reader);
	return 0;
}

/* Returns the stream, or an ERR_PTR(). */
static struct stream *permitted_stream(const struct reader *reader)
{
	int error = permit();

	return error ? ERR_PTR(error) : at_endpoint_stream(reader->endpoint) ?: ERR_PTR(-EAGAIN);
}

/* Returns how many of @count records fitted in @room bytes. */
static ssize_t copy_records(char __user *buffer, size_t room, const union addrtrace_record *records,
			    size_t count)
{
	count = min(count, room / sizeof(*records));
	return copy_to_user(buffer, records, count * sizeof(*records)) ? -EFAULT : count;
}

static ssize_t read_frame(const struct frame *frame, unsigned int *done, char __user *buffer,
			  size_t room)
{
	ssize_t count = copy_records(buffer, room, frame->records + *done, frame->count - *done);

	if (count > 0)
		*done += count;
	return count;
}

static ssize_t read_records(struct reader *reader, struct stream *stream, char __user *buffer,
			    size_t room)
{
	/* This is read before the head, so that the head is final if the stream has ended. */
	bool ended = at_stream_has_ended(stream);
	const union addrtrace_record *records;
	size_t available;
	ssize_t count;

	if (reader->opening_read < stream->opening.count)
		return read_frame(&stream->opening, &reader->opening_read, buffer, room);
	records = at_ring_peek(&stream->ring, &available);
	if (!available)
		return ended ? read_frame(&stream->closing, &reader->closing_read, buffer, room) :
			       -EAGAIN;
	count = copy_records(buffer, room, records, available);
	if (count > 0)
		at_ring_consume(&stream->ring, count);
	return count;
}

static ssize_t try_read(struct reader *reader, char __user *buffer, size_t room)
{
	struct stream *stream = permitted_stream(reader);
	ssize_t count;

	if (IS_ERR(stream))
		return PTR_ERR(stream);
	if (mutex_lock_interruptible(&reader->lock))
		return -ERESTARTSYS;
	count = read_records(reader, stream, buffer, room);
	mutex_unlock(&reader->lock);
	return count < 0 ? count : count * ADDRTRACE_RECORD_SIZE;
}

static __poll_t readiness(const struct reader *reader)
{
	const struct stream *stream = at_endpoint_stream(reader->endpoint);

	if (IS_ERR_OR_NULL(stream))
		return stream ? EPOLLERR : 0;
	if (at_stream_has_ended(stream))
		return EPOLLIN | EPOLLRDNORM | EPOLLHUP;
	if (READ_ONCE(reader->opening_read) < stream->opening.count ||
	    at_stream_is_readable(stream))
		return EPOLLIN | EPOLLRDNORM;
	return 0;
}

static ssize_t reader_read(struct file *file, char __user *buffer, size_t room, loff_t *position)
{
	struct reader *reader = file->private_data;
	ssize_t bytes;

	if (room < ADDRTRACE_RECORD_SIZE)
		return -EINVAL;
	while ((bytes = try_read(reader, buffer, room)) == -EAGAIN && !(file->f_flags & O_NONBLOCK))
		if (wait_event_interruptible(reader->endpoint->wait, readiness(reader)))
			return -ERESTARTSYS;
	return bytes;
}

static __poll_t reader_poll(struct file *file, poll_table *table)
{
	struct reader *reader = file->private_data;

	poll_wait(file, &reader->endpoint->wait, table);
	return permit() ? EPOLLERR : readiness(reader);
}

static int advance(struct stream *stream, struct addrtrace_window *window)
{
	struct ring *ring = &stream->ring;

	if (window->consumed > at_ring_unread(ring))
		return -EINVAL;
	at_ring_consume(ring, window->consumed);
	/* Before the head, as in read_records(). */
	window->ended = at_stream_has_ended(stream);
	window->head = at_ring_head(ring);
	window->tail = ring->tail;
	window->capacity = ring->capacity;
	return 0;
}

static long reader_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct reader *reader = file->private_data;
	struct stream *stream = permitted_stream(reader);
	void __user *user = (void __user *)argument;
	struct addrtrace_window window;
	int error;

	if (command != ADDRTRACE_IOC_ADVANCE)
		return -ENOTTY;
	if (IS_ERR(stream))
		return PTR_ERR(stream);
	/* A bad pointer must fail before any record is released. */
	if (copy_from_user(&window, user, sizeof(window)) ||
	    copy_to_user(user, &window, sizeof(window)))
		return -EFAULT;
	if (mutex_lock_interruptible(&reader->lock))
		return -ERESTARTSYS;
	error = advance(stream, &window);
	mutex_unlock(&reader->lock);
	return error ?: copy_to_user(user, &window, sizeof(window)) ? -EFAULT : 0;
}

/* A mapping holds the file, and so the stream. */
static int reader_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct stream *stream = permitted_stream(file->private_data);

	return IS_ERR(stream) ? PTR_ERR(stream) : at_ring_map(&stream->ring, vma);
}

const struct file_operations at_reader_operations = {
	.owner = THIS_MODULE,
	.open = reader_open,
	.release = reader_release,
	.read = reader_read,
	.poll = reader_poll,
	.unlocked_ioctl = reader_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = reader_mmap,
};
