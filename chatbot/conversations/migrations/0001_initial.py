import django.db.models.deletion
import django.utils.timezone
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('auth', '0012_alter_user_first_name_max_length'),
        ('contextmode', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Conversation',
            fields=[
                ('session', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='conversation', serialize=False, to='contextmode.session')),
                ('channel', models.CharField(choices=[('web', 'Chat page'), ('api', 'API')], max_length=10, verbose_name='channel')),
                ('visitor', models.CharField(blank=True, max_length=64)),
                ('closed', models.BooleanField(default=False)),
                ('agent', models.CharField(blank=True, max_length=50)),
                ('shown', models.JSONField(blank=True, default=list)),
                ('page_product', models.CharField(blank=True, max_length=255)),
                ('offered_person', models.BooleanField(default=False)),
                ('handoff_seq', models.PositiveIntegerField(default=0)),
                ('waiting_since', models.DateTimeField(blank=True, null=True)),
                ('unattended', models.BooleanField(default=False)),
                ('reply_due_at', models.DateTimeField(blank=True, null=True)),
                ('work_due_at', models.DateTimeField(blank=True, null=True)),
                ('claim', models.UUIDField(blank=True, null=True)),
                ('stop_seq', models.PositiveIntegerField(default=0)),
                ('unanswered', models.BooleanField(default=False)),
                ('guarded', models.BooleanField(default=False)),
                ('model_failed', models.BooleanField(default=False)),
                ('rated_down', models.BooleanField(default=False)),
                ('solved', models.BooleanField(blank=True, null=True)),
                ('counted', models.BooleanField(default=False)),
                ('holder', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL, verbose_name='held by')),
            ],
            options={
                'verbose_name': 'conversation',
                'verbose_name_plural': 'conversations',
            },
        ),
        migrations.CreateModel(
            name='Presence',
            fields=[
                ('user', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='presence', serialize=False, to=settings.AUTH_USER_MODEL)),
                ('seen_at', models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name='Spending',
            fields=[
                ('day', models.DateField(primary_key=True, serialize=False)),
                ('amount', models.DecimalField(decimal_places=10, default=0, max_digits=18)),
            ],
        ),
        migrations.CreateModel(
            name='Share',
            fields=[
                ('conversation', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='share', serialize=False, to='conversations.conversation')),
                ('day', models.DateField()),
                ('profile', models.CharField(max_length=50)),
                ('figures', models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name='Alert',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('channel', models.CharField(choices=[('email', 'Email'), ('webhook', 'Webhook')], max_length=10)),
                ('due_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ('tries', models.PositiveSmallIntegerField(default=0)),
                ('conversation', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='alerts', to='conversations.conversation')),
            ],
        ),
        migrations.CreateModel(
            name='Image',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('visitor', models.CharField(db_index=True, max_length=64)),
                ('described', models.BooleanField(default=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('jpeg', models.BinaryField()),
                ('message', models.OneToOneField(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='image', to='contextmode.message')),
            ],
            options={
                'verbose_name': 'image',
                'verbose_name_plural': 'images',
            },
        ),
        migrations.CreateModel(
            name='ModelCall',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('asked_seq', models.PositiveIntegerField(default=0)),
                ('purpose', models.CharField(choices=[('reply', 'Reply'), ('summary', 'Summary'), ('extraction', 'Extraction'), ('vision', 'Image description')], max_length=12, verbose_name='purpose')),
                ('model', models.CharField(max_length=200, verbose_name='model')),
                ('prompt_tokens', models.PositiveIntegerField()),
                ('completion_tokens', models.PositiveIntegerField()),
                ('estimated', models.BooleanField()),
                ('duration_ms', models.PositiveIntegerField()),
                ('error', models.CharField(blank=True, max_length=30)),
                ('created_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ('conversation', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='calls', to='conversations.conversation')),
            ],
            options={
                'verbose_name': 'model call',
                'verbose_name_plural': 'model calls',
            },
        ),
        migrations.CreateModel(
            name='Reply',
            fields=[
                ('message', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='reply', serialize=False, to='contextmode.message')),
                ('from_seq', models.PositiveIntegerField()),
                ('asked_seq', models.PositiveIntegerField()),
                ('responder', models.CharField(choices=[('model', 'Model'), ('built_in', 'Built-in responder')], max_length=10, verbose_name='responder')),
                ('unanswered', models.BooleanField(default=False)),
                ('stopped', models.BooleanField(default=False)),
                ('failure', models.CharField(blank=True, max_length=30)),
                ('guard_kind', models.CharField(blank=True, max_length=10)),
                ('guard_text', models.TextField(blank=True)),
                ('cards', models.JSONField(blank=True, default=list)),
                ('sources', models.JSONField(blank=True, default=list)),
                ('first_word_ms', models.PositiveIntegerField()),
                ('latency_ms', models.PositiveIntegerField()),
                ('profile', models.CharField(blank=True, max_length=50)),
                ('prompt_tokens', models.PositiveIntegerField(default=0)),
                ('full_tokens', models.PositiveBigIntegerField(default=0)),
                ('history_turns', models.PositiveIntegerField(default=0)),
                ('trimmed', models.BooleanField(default=False)),
                ('helpful', models.BooleanField(blank=True, null=True)),
                ('reviewed', models.BooleanField(default=False)),
                ('conversation', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='replies', to='conversations.conversation')),
            ],
            options={
                'verbose_name': 'reply',
                'verbose_name_plural': 'replies',
            },
        ),
        migrations.CreateModel(
            name='Tally',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('day', models.DateField()),
                ('profile', models.CharField(max_length=50)),
                ('figures', models.JSONField(default=dict)),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('day', 'profile'), name='one_tally_a_day')],
            },
        ),
        migrations.AddIndex(
            model_name='conversation',
            index=models.Index(fields=['visitor'], name='conversation_by_visitor'),
        ),
        migrations.AddIndex(
            model_name='conversation',
            index=models.Index(condition=models.Q(('reply_due_at__isnull', False)), fields=['reply_due_at'], name='conversation_reply_due'),
        ),
        migrations.AddIndex(
            model_name='conversation',
            index=models.Index(condition=models.Q(('work_due_at__isnull', False)), fields=['work_due_at'], name='conversation_work_due'),
        ),
        migrations.AddIndex(
            model_name='conversation',
            index=models.Index(condition=models.Q(('waiting_since__isnull', False)), fields=['waiting_since'], name='conversation_waiting'),
        ),
        migrations.AddIndex(
            model_name='conversation',
            index=models.Index(condition=models.Q(('counted', False)), fields=['session'], name='conversation_uncounted'),
        ),
        migrations.AddConstraint(
            model_name='conversation',
            constraint=models.UniqueConstraint(condition=models.Q(('channel', 'web'), ('closed', False)), fields=('visitor',), name='one_open_chat_for_a_visitor'),
        ),
        migrations.AddIndex(
            model_name='reply',
            index=models.Index(condition=models.Q(('reviewed', False), ('unanswered', True)), fields=['message'], name='reply_to_review'),
        ),
        migrations.AddConstraint(
            model_name='reply',
            constraint=models.UniqueConstraint(fields=('conversation', 'from_seq'), name='answered_once'),
        ),
    ]
